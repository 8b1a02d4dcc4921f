; A loop over a short constant table is marked for unrolling.
  br label %loop
loop:
  %k = phi i32 [ 0, %start ], [ %next, %loop ]
  %entry = getelementptr i32, ptr addrspace(2) @offsets, i32 %k
  %offset = load i32, ptr addrspace(2) %entry
  %at = getelementptr i32, ptr addrspace(1) %to, i32 %offset
  store i32 %n, ptr addrspace(1) %at
  %next = add i32 %k, 1
  %again = icmp ult i32 %next, 3
  br i1 %again, label %loop, label %end
end:

@offsets = addrspace(2) constant [3 x i32] [i32 -64, i32 0, i32 64]
