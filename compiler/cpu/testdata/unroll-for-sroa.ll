; The loop that indexes a short array is unrolled, and the array goes into registers.
  %array = alloca [2 x i32]
  br label %loop
loop:
  %k = phi i32 [ 0, %start ], [ %next, %loop ]
  %at = getelementptr i32, ptr %array, i32 %k
  %x = add i32 %k, %n
  store i32 %x, ptr %at
  %next = add i32 %k, 1
  %again = icmp ult i32 %next, 2
  br i1 %again, label %loop, label %end
end:
  %second = getelementptr i32, ptr %array, i32 1
  %y = load i32, ptr %second
  store i32 %y, ptr addrspace(1) %to
