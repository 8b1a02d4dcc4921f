; The constants of an unrolled loop are too many to be loaded ahead.
; with: optimize
  %first = load float, ptr addrspace(1) %from
  br label %loop
loop:
  %k = phi i32 [ 0, %start ], [ %next, %loop ]
  %x = phi float [ %first, %start ], [ %sum, %loop ]
  %c = uitofp i32 %k to float
  %d = fadd float %c, 0.5
  %product = fmul float %x, %d
  %sum = fadd float %product, %c
  %next = add i32 %k, 1
  %again = icmp ult i32 %next, 110
  br i1 %again, label %loop, label %end, !llvm.loop !0
end:
  store float %sum, ptr addrspace(1) %to

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.unroll.enable"}
