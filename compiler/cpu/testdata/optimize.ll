; LLVM replaces a loop by its result.
  br label %loop
loop:
  %k = phi i32 [ 0, %start ], [ %next, %loop ]
  store i32 %k, ptr addrspace(1) %to
  %next = add i32 %k, 1
  %again = icmp ult i32 %next, 100
  br i1 %again, label %loop, label %end
end:
