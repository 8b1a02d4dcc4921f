; masks in @trefoil_run_groups: a loop runs until its last lane has left, with masks as wide as its data.
declare i64 @__global_id_0() memory(none)

define spir_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in, i32 %n) {
start:
  %id = call i64 @__global_id_0()
  %from = getelementptr i32, ptr addrspace(1) %in, i64 %id
  %first = load i32, ptr addrspace(1) %from
  br label %loop
loop:
  %x = phi i32 [ %first, %start ], [ %square, %loop ]
  %square = mul i32 %x, %x
  %again = icmp slt i32 %square, %n
  br i1 %again, label %loop, label %end
end:
  %to = getelementptr i32, ptr addrspace(1) %out, i64 %id
  store i32 %square, ptr addrspace(1) %to
  ret void
}
