; A function of SLEEF's gets the name of its form for this width and processor.
; with: widen
  %x = load float, ptr addrspace(1) %from
  %y = call float @__sleef_sin_float(float %x)
  store float %y, ptr addrspace(1) %to

declare float @__sleef_sin_float(float)
