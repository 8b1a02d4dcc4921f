; Each of two distinct buffers gets a scope.
  %x = load i32, ptr addrspace(1) %from
  store i32 %x, ptr addrspace(1) %to
