; In a large launch, a buffer that is only written bypasses the caches.
; with: ExceedsCaches widen
  %x = load i32, ptr addrspace(1) %from
  store i32 %x, ptr addrspace(1) %to
