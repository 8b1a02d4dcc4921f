; A multiply-add is fused, since this processor can.
  %x = load float, ptr addrspace(1) %from
  %y = call float @llvm.fmuladd.f32(float %x, float %x, float 1.0)
  store float %y, ptr addrspace(1) %to
