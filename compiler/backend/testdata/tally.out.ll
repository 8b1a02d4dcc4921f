; __item
  %38 = zext i32 %3 to i64
  %bin.i = getelementptr i32, ptr addrspace(1) %34, i64 %38
  %bin.i.idx = mul i64 %38, 4
  %39 = add i64 0, %bin.i.idx
  %40 = icmp ult i64 %39, 16384
  br i1 %40, label %43, label %41

41:
  %old.i = atomicrmw add ptr addrspace(1) %bin.i, i32 %36 monotonic
  br label %42

42:
  ret void

43:
  %44 = getelementptr i8, ptr addrspace(3) %33, i64 0
  %45 = getelementptr i8, ptr addrspace(3) %44, i64 %39
  %46 = atomicrmw add ptr addrspace(3) %45, i32 %36 monotonic
  br label %42
