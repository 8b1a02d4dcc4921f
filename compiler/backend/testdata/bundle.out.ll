; __item
  %38 = zext i32 %3 to i64
  %px.i = getelementptr [3 x float], ptr addrspace(1) %35, i64 %38
  %py.i = getelementptr i8, ptr addrspace(1) %px.i, i64 4
  %pz.i = getelementptr i8, ptr addrspace(1) %px.i, i64 8
  %39 = getelementptr i8, ptr addrspace(1) %px.i, i64 0
  %40 = load <3 x float>, ptr addrspace(1) %39
  %41 = extractelement <3 x float> %40, i32 0
  %42 = extractelement <3 x float> %40, i32 2
  %43 = extractelement <3 x float> %40, i32 1
  %xy.i = fmul float %41, %43
  %xyz.i = fsub float %xy.i, %42
  %to.i = getelementptr float, ptr addrspace(1) %34, i64 %38
  store float %xyz.i, ptr addrspace(1) %to.i
  ret void
