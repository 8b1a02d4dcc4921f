; barriers in @__region: the address is computed again, the counter is kept once, and the sum for each.
declare i64 @__global_id_0() memory(none)
declare void @__barrier() convergent

define spir_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in, i32 %n) {
start:
  %id = call i64 @__global_id_0()
  %own = getelementptr i32, ptr addrspace(1) %out, i64 %id
  br label %loop
loop:
  %round = phi i32 [ 0, %start ], [ %next, %loop ]
  %sum = phi i32 [ 0, %start ], [ %more, %loop ]
  call void @__barrier()
  %x = load i32, ptr addrspace(1) %own
  %more = add i32 %sum, %x
  store i32 %more, ptr addrspace(1) %own
  %next = add i32 %round, 1
  %again = icmp ult i32 %next, %n
  br i1 %again, label %loop, label %end
end:
  ret void
}
