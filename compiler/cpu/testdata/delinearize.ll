; The remainder and the quotient of the id become two ids.
; with: range=1 Delinearizable widen
  %row = udiv i32 %int, 1000
  %column = urem i32 %int, 1000
  %at = getelementptr [1000 x i32], ptr addrspace(1) %in, i32 %column, i32 %row
  %x = load i32, ptr addrspace(1) %at
  store i32 %x, ptr addrspace(1) %to
