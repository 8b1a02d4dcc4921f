; A scalar starts at zero, and an array with an opaque byte.
  %index = alloca i32
  %array = alloca [4 x i32]
  %i = load i32, ptr %index
  %at = getelementptr i32, ptr %array, i32 %i
  %x = load i32, ptr %at
  store i32 %x, ptr addrspace(1) %to
