; A pragma with too high a count becomes one that keeps to the budget.
  br label %loop
loop:
  %k = phi i32 [ 0, %start ], [ %next, %loop ]
  %at = getelementptr i32, ptr addrspace(1) %to, i32 %k
  store i32 %k, ptr addrspace(1) %at
  %next = add i32 %k, 1
  %again = icmp ult i32 %next, %n
  br i1 %again, label %loop, label %end, !llvm.loop !0
end:

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.unroll.count", i32 100000}
