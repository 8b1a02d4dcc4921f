; A store is checked against the span of its buffer.
; with: Checked
  store i32 %n, ptr addrspace(1) %to
