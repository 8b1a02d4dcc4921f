; widen in @__item: three fields of a record are read with one load.
declare i64 @__global_id_0() memory(none)

define spir_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in, i32 %n) {
start:
  %id = call i64 @__global_id_0()
  %px = getelementptr [3 x float], ptr addrspace(1) %in, i64 %id, i64 0
  %py = getelementptr [3 x float], ptr addrspace(1) %in, i64 %id, i64 1
  %pz = getelementptr [3 x float], ptr addrspace(1) %in, i64 %id, i64 2
  %x = load float, ptr addrspace(1) %px
  %z = load float, ptr addrspace(1) %pz
  %y = load float, ptr addrspace(1) %py
  %xy = fmul float %x, %y
  %xyz = fsub float %xy, %z
  %to = getelementptr float, ptr addrspace(1) %out, i64 %id
  store float %xyz, ptr addrspace(1) %to
  ret void
}
