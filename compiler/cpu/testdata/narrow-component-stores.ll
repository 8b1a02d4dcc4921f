; Clang's code for out->z = n writes that component alone.
  %v = load <4 x i32>, ptr addrspace(1) %out
  %changed = insertelement <4 x i32> %v, i32 %n, i32 2
  store <4 x i32> %changed, ptr addrspace(1) %out
