; A work-item knows how many barriers it has passed.
  call void @__barrier()
  %passed = call i32 @__barriers_passed()
  store i32 %passed, ptr addrspace(1) %to

declare i32 @__barriers_passed()
