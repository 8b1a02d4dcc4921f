; A test of the id becomes the predicate of a fast path.
; with: widen unroll-and-jam
  %inside = icmp ult i32 %int, %n
  br i1 %inside, label %then, label %end
then:
  store i32 1, ptr addrspace(1) %to
  br label %end
end:
