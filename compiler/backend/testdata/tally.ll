; tally in @__item: an addition to a near bin goes to the thread's own copy.
declare i64 @__global_id_0() memory(none)

define spir_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in, i32 %n) {
start:
  %id = call i64 @__global_id_0()
  %bin = getelementptr i32, ptr addrspace(1) %out, i64 %id
  %old = atomicrmw add ptr addrspace(1) %bin, i32 %n monotonic
  ret void
}
