; After the barrier, the address is computed again, the counter is kept once, and the sum for each work-item.
; with: widen
  br label %loop
loop:
  %round = phi i32 [ 0, %start ], [ %next, %loop ]
  %sum = phi i32 [ 0, %start ], [ %more, %loop ]
  call void @__barrier()
  %x = load i32, ptr addrspace(1) %to
  %more = add i32 %sum, %x
  store i32 %more, ptr addrspace(1) %to
  %next = add i32 %round, 1
  %again = icmp ult i32 %next, %n
  br i1 %again, label %loop, label %end
end:
