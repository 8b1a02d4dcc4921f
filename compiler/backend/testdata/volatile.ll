; volatile in @__item: the index that follows the id becomes plain, and the counter stays as it is.
declare i64 @__global_id_0() memory(none)

define spir_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in, i32 %n) {
  %index = alloca i32
  %counter = alloca i32
  %id = call i64 @__global_id_0()
  %short = trunc i64 %id to i32
  store volatile i32 %short, ptr %index
  store volatile i32 %n, ptr %counter
  %i = load volatile i32, ptr %index
  %count = load volatile i32, ptr %counter
  %own = getelementptr i32, ptr addrspace(1) %out, i32 %i
  store i32 %count, ptr addrspace(1) %own
  ret void
}
