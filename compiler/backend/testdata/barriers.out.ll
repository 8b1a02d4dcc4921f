; __region.0
  %38 = getelementptr i8, ptr %31, i64 8
  store i32 0, ptr %38
  %39 = zext i32 %25 to i64
  %40 = mul i64 %39, 4
  %41 = getelementptr i8, ptr %29, i64 %40
  store i32 0, ptr %41
  store i32 1, ptr %31
  ret void
; __region.1
  %38 = zext i32 %3 to i64
  %39 = getelementptr i32, ptr addrspace(1) %34, i64 %38
  %40 = zext i32 %25 to i64
  %41 = mul i64 %40, 4
  %42 = getelementptr i8, ptr %29, i64 %41
  %43 = load i32, ptr %42
  %44 = getelementptr i8, ptr %30, i64 8
  %45 = load i32, ptr %44
  %46 = call i32 @llvm.umax.i32(i32 %36, i32 1)
  %47 = load i32, ptr addrspace(1) %39
  %48 = add i32 %43, %47
  store i32 %48, ptr addrspace(1) %39
  %49 = add i32 %45, 1
  %50 = icmp eq i32 %49, %46
  br i1 %50, label %53, label %51

51:
  %52 = getelementptr i8, ptr %31, i64 8
  store i32 %49, ptr %52
  store i32 %48, ptr %42
  br label %53

53:
  %54 = phi i32 [ 1, %51 ], [ 2147483647, %37 ]
  store i32 %54, ptr %31
  ret void
