; The load of a grid-stride loop is prefetched.
; with: widen
  br label %loop
loop:
  %i = phi i32 [ %int, %start ], [ %next, %loop ]
  %at = getelementptr i32, ptr addrspace(1) %in, i32 %i
  %x = load i32, ptr addrspace(1) %at
  %next = add i32 %i, %n
  %again = icmp ne i32 %x, 0
  br i1 %again, label %loop, label %end
end:
  store i32 %i, ptr addrspace(1) %to
