; A loop that polls global memory may wait for any other work-item.
  br label %loop
loop:
  %seen = load atomic i32, ptr addrspace(1) %in acquire, align 4
  %set = icmp ne i32 %seen, 0
  br i1 %set, label %end, label %loop
end:
  store atomic i32 1, ptr addrspace(1) %from release, align 4
