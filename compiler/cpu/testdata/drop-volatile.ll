; The index that follows the id becomes plain, and the counter stays as it is.
  %index = alloca i32
  %counter = alloca i32
  store volatile i32 %int, ptr %index
  store volatile i32 %n, ptr %counter
  %i = load volatile i32, ptr %index
  %count = load volatile i32, ptr %counter
  %own = getelementptr i32, ptr addrspace(1) %out, i32 %i
  store i32 %count, ptr addrspace(1) %own
