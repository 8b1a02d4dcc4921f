; A copy of a known size becomes loads and stores.
  call void @llvm.memcpy.p1.p1.i64(ptr addrspace(1) %to, ptr addrspace(1) %from, i64 20, i1 false)
