; Three fields of a record are read with one load.
; with: widen
  %px = getelementptr [3 x float], ptr addrspace(1) %in, i64 %id, i64 0
  %py = getelementptr [3 x float], ptr addrspace(1) %in, i64 %id, i64 1
  %pz = getelementptr [3 x float], ptr addrspace(1) %in, i64 %id, i64 2
  %x = load float, ptr addrspace(1) %px
  %z = load float, ptr addrspace(1) %pz
  %y = load float, ptr addrspace(1) %py
  %xy = fmul float %x, %y
  %xyz = fsub float %xy, %z
  store float %xyz, ptr addrspace(1) %to
