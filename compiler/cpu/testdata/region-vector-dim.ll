; The last region stores down the columns, so it gets lanes along the other dimension.
; with: local=16x16 widen unroll-and-jam
  %y = call i64 @__global_id_1()
  %along = getelementptr [1000 x i32], ptr addrspace(1) %in, i64 %y, i64 %id
  store i32 %n, ptr addrspace(1) %along
  call void @__barrier()
  %down = getelementptr [1000 x i32], ptr addrspace(1) %out, i64 %id, i64 %y
  store i32 %n, ptr addrspace(1) %down
