; A pair stays whole around a loop.
; with: widen unroll-and-jam pack-pairs promote-variables width=1 unroll=2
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
