; A cast saturates and a shift count wraps, where LLVM would give poison.
  %x = load float, ptr addrspace(1) %from
  %whole = fptosi float %x to i32
  %shifted = shl i32 %whole, %n
  store i32 %shifted, ptr addrspace(1) %to
