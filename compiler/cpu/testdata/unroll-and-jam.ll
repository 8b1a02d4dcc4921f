; Several vectors hide the latency of a chain of products. (tighten-bounds only starts the stage.)
; with: widen tighten-bounds
  %first = load float, ptr addrspace(1) %from
  br label %loop
loop:
  %k = phi i32 [ 0, %start ], [ %next, %loop ]
  %x = phi float [ %first, %start ], [ %square, %loop ]
  %square = fmul float %x, %x
  %next = add i32 %k, 1
  %again = icmp ult i32 %next, %n
  br i1 %again, label %loop, label %end
end:
  store float %square, ptr addrspace(1) %to
