; __item
  %38 = zext i32 %3 to i64
  %written.i.idx = mul i64 %38, 4
  %39 = trunc i64 %written.i.idx to i32
  %40 = freeze i32 %39
  %41 = icmp eq i32 %40, 0
  %42 = select i1 %41, i32 7, i32 1
  %43 = icmp eq i32 %40, 4
  %44 = select i1 %43, i32 7, i32 2
  %45 = icmp eq i32 %40, 8
  %46 = select i1 %45, i32 7, i32 3
  %other.i = xor i64 %38, 1
  %read.i.idx = mul i64 %other.i, 4
  %47 = trunc i64 %read.i.idx to i32
  %48 = freeze i32 %47
  %49 = icmp eq i32 %48, 0
  %50 = select i1 %49, i32 %42, i32 0
  %51 = icmp eq i32 %48, 4
  %52 = select i1 %51, i32 %44, i32 %50
  %53 = icmp eq i32 %48, 8
  %54 = select i1 %53, i32 %46, i32 %52
  %to.i = getelementptr i32, ptr addrspace(1) %34, i64 %38
  store i32 %54, ptr addrspace(1) %to.i
  ret void
