; LLVM cleans up the entry function, and drops that of the work-item.
; with: local=1
  store i32 %n, ptr addrspace(1) %out
