; A kernel that gathers whole vectors of its own is faster one work-item at a time.
; with: widen
  %index = load i32, ptr addrspace(1) %from
  %source = getelementptr <8 x i32>, ptr addrspace(1) %in, i32 %index
  %target = getelementptr <8 x i32>, ptr addrspace(1) %out, i32 %index
  %v = load <8 x i32>, ptr addrspace(1) %source
  store <8 x i32> %v, ptr addrspace(1) %target
