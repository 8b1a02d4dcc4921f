; Neither zero nor -1 reaches the instruction. A division by another constant stays.
  %x = load i32, ptr addrspace(1) %in
  %q = sdiv i32 %x, %n
  %r = urem i32 %q, %n
  %c = sdiv i32 %r, 3
  store i32 %c, ptr addrspace(1) %out
