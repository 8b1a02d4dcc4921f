; At width 1, LLVM vectorizes the loop in which a work-item walks along an array.
; with: local=1 widen optimize
  br label %loop
loop:
  %k = phi i32 [ 0, %start ], [ %next, %loop ]
  %at = getelementptr i32, ptr addrspace(1) %out, i32 %k
  store i32 %n, ptr addrspace(1) %at
  %next = add i32 %k, 1
  %again = icmp ult i32 %next, 4096
  br i1 %again, label %loop, label %end
end:
