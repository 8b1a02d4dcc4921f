; At width 1, the float4 of two work-items share a register.
; with: widen unroll-and-jam width=1 unroll=2
  %at = getelementptr <4 x float>, ptr addrspace(1) %out, i64 %id
  %first = load <4 x float>, ptr addrspace(1) %at
  br label %loop
loop:
  %k = phi i32 [ 0, %start ], [ %next, %loop ]
  %x = phi <4 x float> [ %first, %start ], [ %square, %loop ]
  %square = fmul <4 x float> %x, %x
  %next = add i32 %k, 1
  %again = icmp ult i32 %next, %n
  br i1 %again, label %loop, label %end
end:
  store <4 x float> %square, ptr addrspace(1) %at
