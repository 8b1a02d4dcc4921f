; The last lanes of a divergent loop that gathers finish in scalar code.
; with: widen
  br label %loop
loop:
  %link = phi i64 [ %id, %start ], [ %next, %loop ]
  %at = getelementptr i64, ptr addrspace(1) %in, i64 %link
  %loaded = load i64, ptr addrspace(1) %at
  %next = mul i64 %loaded, %link
  %again = icmp sgt i64 %next, 0
  br i1 %again, label %loop, label %end
end:
  store i64 %next, ptr addrspace(1) %to
