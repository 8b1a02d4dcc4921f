; A large launch reads more rows side by side than the hardware follows.
; with: ExceedsCaches widen optimize
  br label %loop
loop:
  %k = phi i32 [ 0, %start ], [ %next, %loop ]
  %sum = phi i32 [ 0, %start ], [ %more, %loop ]
  %at = getelementptr [4096 x i32], ptr addrspace(1) %from, i32 %k
  %x = load i32, ptr addrspace(1) %at
  %more = add i32 %sum, %x
  %next = add i32 %k, 1
  %again = icmp ult i32 %next, 10
  br i1 %again, label %loop, label %end
end:
  store i32 %more, ptr addrspace(1) %to
