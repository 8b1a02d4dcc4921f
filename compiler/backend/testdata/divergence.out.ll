; trefoil_run_groups
  %7 = getelementptr i8, ptr %1, i64 72
  %8 = load i64, ptr %7
  %9 = trunc i64 %8 to i32
  %10 = load ptr addrspace(1), ptr %0
  %11 = getelementptr i8, ptr %0, i64 8
  %12 = load ptr addrspace(1), ptr %11
  %13 = icmp ult i64 %4, %5
  br i1 %13, label %.preheader, label %.loopexit

.preheader:
  %14 = and i64 %8, 4294967295
  %15 = urem i64 %4, %14
  %16 = trunc i64 %15 to i32
  %17 = getelementptr i8, ptr %0, i64 16
  %18 = load i32, ptr %17
  %19 = getelementptr i8, ptr %3, i64 -8
  %20 = insertelement <8 x i32> poison, i32 %18, i64 0
  %21 = shufflevector <8 x i32> %20, <8 x i32> poison, <8 x i32> zeroinitializer
  br label %22

22:
  %.05 = phi i32 [ %34, %31 ], [ %16, %.preheader ]
  %23 = phi i64 [ %35, %31 ], [ %4, %.preheader ]
  store volatile i64 %23, ptr %19
  %24 = shl i32 %.05, 5
  br label %25

.loopexit:
  ret void

25:
  %26 = phi i32 [ 0, %22 ], [ %61, %59 ]
  %27 = add i32 %24, %26
  %28 = zext i32 %27 to i64
  %29 = getelementptr i32, ptr addrspace(1) %12, i64 %28
  %30 = load <8 x i32>, ptr addrspace(1) %29
  br label %36

31:
  %32 = add i32 %.05, 1
  %33 = icmp eq i32 %32, %9
  %34 = select i1 %33, i32 0, i32 %32
  %35 = add i64 %23, 1
  %exitcond.not = icmp eq i64 %35, %5
  br i1 %exitcond.not, label %.loopexit, label %22

36:
  %37 = phi <8 x i32> [ splat (i32 -1), %25 ], [ %46, %36 ]
  %.01 = phi <8 x i32> [ poison, %25 ], [ %56, %36 ]
  %.0 = phi <8 x i32> [ %30, %25 ], [ %38, %36 ]
  %38 = mul <8 x i32> %.0, %.0
  %39 = icmp slt <8 x i32> %38, %21
  %40 = sext <8 x i1> %39 to <8 x i32>
  %41 = freeze <8 x i32> %40
  %42 = and <8 x i32> %41, %37
  %43 = freeze <8 x i32> zeroinitializer
  %44 = xor <8 x i32> %37, splat (i32 -1)
  %45 = and <8 x i32> %43, %44
  %46 = or <8 x i32> %42, %45
  %47 = sext <8 x i1> %39 to <8 x i32>
  %48 = xor <8 x i32> %47, splat (i32 -1)
  %49 = freeze <8 x i32> %48
  %50 = and <8 x i32> %49, %37
  %51 = freeze <8 x i32> zeroinitializer
  %52 = xor <8 x i32> %37, splat (i32 -1)
  %53 = and <8 x i32> %51, %52
  %54 = or <8 x i32> %50, %53
  %55 = icmp slt <8 x i32> %54, zeroinitializer
  %56 = select <8 x i1> %55, <8 x i32> %38, <8 x i32> %.01
  %57 = icmp slt <8 x i32> %46, zeroinitializer
  %58 = bitcast <8 x i1> %57 to i8
  %.not = icmp eq i8 %58, 0
  br i1 %.not, label %59, label %36

59:
  %60 = getelementptr i32, ptr addrspace(1) %10, i64 %28
  store <8 x i32> %56, ptr addrspace(1) %60
  %61 = add i32 %26, 8
  %62 = icmp ult i32 %26, 24
  br i1 %62, label %25, label %31
