; __item
  %38 = zext i32 %25 to i64
  %39 = mul i64 %38, 4
  %40 = getelementptr i8, ptr %29, i64 %39
  %41 = zext i32 %3 to i64
  %42 = sext i32 %36 to i64
  %written.i.idx = mul i64 %42, 4
  %43 = mul i64 %written.i.idx, 8
  %44 = getelementptr i8, ptr %40, i64 %43
  store i32 7, ptr %44
  %read.i.idx = mul i64 %41, 4
  %45 = mul i64 %read.i.idx, 8
  %46 = getelementptr i8, ptr %40, i64 %45
  %x.i = load i32, ptr %46
  %to.i = getelementptr i32, ptr addrspace(1) %34, i64 %41
  store i32 %x.i, ptr addrspace(1) %to.i
  ret void
