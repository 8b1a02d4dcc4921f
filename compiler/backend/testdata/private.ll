; private in @__item: each element of an array holds those of all lanes.
declare i64 @__global_id_0() memory(none)

define spir_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in, i32 %n) {
start:
  %array = alloca [80 x i32]
  %id = call i64 @__global_id_0()
  %written = getelementptr i32, ptr %array, i32 %n
  store i32 7, ptr %written
  %read = getelementptr i32, ptr %array, i64 %id
  %x = load i32, ptr %read
  %to = getelementptr i32, ptr addrspace(1) %out, i64 %id
  store i32 %x, ptr addrspace(1) %to
  ret void
}
