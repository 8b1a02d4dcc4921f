; __item
  %index.i = alloca i32
  %counter.i = alloca i32
  call void @llvm.lifetime.start.p0(ptr nonnull %index.i)
  call void @llvm.lifetime.start.p0(ptr nonnull %counter.i)
  store i32 %3, ptr %index.i
  store volatile i32 %36, ptr %counter.i
  %index.i.0.index.0.i.i = load i32, ptr %index.i
  %counter.i.0.counter.0.count.i = load volatile i32, ptr %counter.i
  %38 = sext i32 %index.i.0.index.0.i.i to i64
  %own.i = getelementptr i32, ptr addrspace(1) %34, i64 %38
  store i32 %counter.i.0.counter.0.count.i, ptr addrspace(1) %own.i
  call void @llvm.lifetime.end.p0(ptr nonnull %index.i)
  call void @llvm.lifetime.end.p0(ptr nonnull %counter.i)
  ret void
