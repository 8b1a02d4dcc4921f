; Without F16C, a half is extended by integer arithmetic.
; with: cpu=x86-64-v2 widen
  %at = getelementptr half, ptr addrspace(1) %in, i64 %id
  %x = load half, ptr addrspace(1) %at
  %y = fpext half %x to float
  store float %y, ptr addrspace(1) %to
