; LLVM folds arithmetic.
  %thrice = mul i32 %n, 3
  %sum = add i32 %thrice, %n
  store i32 %sum, ptr addrspace(1) %out
