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
  %23 = phi i32 [ %35, %32 ], [ %16, %.preheader ]
  %24 = phi i64 [ %36, %32 ], [ %4, %.preheader ]
  store volatile i64 %24, ptr %19
  %25 = shl i32 %23, 5
  br label %26

.loopexit:
  ret void

26:
  %27 = phi i32 [ 0, %22 ], [ %64, %62 ]
  %28 = add i32 %25, %27
  %29 = zext i32 %28 to i64
  %30 = getelementptr i32, ptr addrspace(1) %12, i64 %29
  %31 = load <8 x i32>, ptr addrspace(1) %30
  br label %37

32:
  %33 = add i32 %23, 1
  %34 = icmp eq i32 %33, %9
  %35 = select i1 %34, i32 0, i32 %33
  %36 = add i64 %24, 1
  %exitcond.not = icmp eq i64 %36, %5
  br i1 %exitcond.not, label %.loopexit, label %22

37:
  %38 = phi <8 x i32> [ %49, %37 ], [ splat (i32 -1), %26 ]
  %39 = phi <8 x i32> [ %59, %37 ], [ poison, %26 ]
  %40 = phi <8 x i32> [ %41, %37 ], [ %31, %26 ]
  %41 = mul <8 x i32> %40, %40
  %42 = icmp slt <8 x i32> %41, %21
  %43 = sext <8 x i1> %42 to <8 x i32>
  %44 = freeze <8 x i32> %43
  %45 = and <8 x i32> %44, %38
  %46 = freeze <8 x i32> zeroinitializer
  %47 = xor <8 x i32> %38, splat (i32 -1)
  %48 = and <8 x i32> %46, %47
  %49 = or <8 x i32> %45, %48
  %50 = sext <8 x i1> %42 to <8 x i32>
  %51 = xor <8 x i32> %50, splat (i32 -1)
  %52 = freeze <8 x i32> %51
  %53 = and <8 x i32> %52, %38
  %54 = freeze <8 x i32> zeroinitializer
  %55 = xor <8 x i32> %38, splat (i32 -1)
  %56 = and <8 x i32> %54, %55
  %57 = or <8 x i32> %53, %56
  %58 = icmp slt <8 x i32> %57, zeroinitializer
  %59 = select <8 x i1> %58, <8 x i32> %41, <8 x i32> %39
  %60 = icmp slt <8 x i32> %49, zeroinitializer
  %61 = bitcast <8 x i1> %60 to i8
  %.not = icmp eq i8 %61, 0
  br i1 %.not, label %62, label %37

62:
  %63 = getelementptr i32, ptr addrspace(1) %10, i64 %29
  store <8 x i32> %59, ptr addrspace(1) %63
  %64 = add i32 %27, 8
  %65 = icmp ult i32 %27, 24
  br i1 %65, label %26, label %32
