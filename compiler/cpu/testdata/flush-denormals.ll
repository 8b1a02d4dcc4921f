; The control register is set on entry, and restored on return.
; with: flush-denormals
  store i32 %n, ptr addrspace(1) %to
