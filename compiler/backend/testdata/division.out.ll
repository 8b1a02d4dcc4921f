; k
start:
  %x = load i32, ptr addrspace(1) %in
  %0 = freeze i32 %n
  %1 = add i32 %0, 1
  %2 = icmp ule i32 %1, 1
  %3 = select i1 %2, i32 1, i32 %0
  %4 = sdiv i32 %x, %3
  %5 = select i1 %2, i32 %0, i32 1
  %6 = call i32 @llvm.smax.i32(i32 %5, i32 -1)
  %7 = mul i32 %4, %6
  %8 = freeze i32 %n
  %9 = call i32 @llvm.umax.i32(i32 %8, i32 1)
  %10 = urem i32 %7, %9
  %c = sdiv i32 %10, 3
  store i32 %c, ptr addrspace(1) %out
  ret void
