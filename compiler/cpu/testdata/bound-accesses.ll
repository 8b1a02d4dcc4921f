; Each buffer is reached up to a constant plus a multiple of the id.
  %field = getelementptr [3 x i32], ptr addrspace(1) %in, i64 %id, i64 1
  %x = load i32, ptr addrspace(1) %field
  store i32 %x, ptr addrspace(1) %to
