; The lanes lie along the dimension in which the store is dense. (keep-linear only starts the stage.)
; with: local=16x16 keep-linear
  %y = call i64 @__global_id_1()
  %at = getelementptr [1000 x i32], ptr addrspace(1) %out, i64 %id, i64 %y
  store i32 %n, ptr addrspace(1) %at
