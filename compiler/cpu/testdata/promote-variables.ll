; The vectorizer's variables, for the group's ids and for a phi, go back into registers.
; with: widen
  br label %loop
loop:
  %k = phi i32 [ 0, %start ], [ %next, %loop ]
  store i32 %k, ptr addrspace(1) %to
  %next = add i32 %k, 1
  %again = icmp ult i32 %next, %n
  br i1 %again, label %loop, label %end
end:
