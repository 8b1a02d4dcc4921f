; A vote before a break gets an edge to the loop's header that is never taken.
; with: sub-groups
  br label %loop
loop:
  %x = load i32, ptr addrspace(1) %from
  %found = icmp eq i32 %x, %n
  br i1 %found, label %leave, label %latch
leave:
  %votes = call i32 @__sub_group_ballot(i32 1)
  store i32 %votes, ptr addrspace(1) %to
  br label %end
latch:
  %next = add i32 %x, 1
  store i32 %next, ptr addrspace(1) %from
  br label %loop
end:
