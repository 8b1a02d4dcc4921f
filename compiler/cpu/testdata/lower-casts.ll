; A saturating cast is spelled out in vectors.
; with: widen
  %x = load float, ptr addrspace(1) %from
  %whole = fptosi float %x to i32
  store i32 %whole, ptr addrspace(1) %to
