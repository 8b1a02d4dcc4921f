; A kernel that transposes, and cannot tell its groups, gets nearly square ones.
; with: range=2 widen
  %y = call i64 @__global_id_1()
  %source = getelementptr [1000 x i32], ptr addrspace(1) %in, i64 %id, i64 %y
  %target = getelementptr [1000 x i32], ptr addrspace(1) %out, i64 %y, i64 %id
  %x = load i32, ptr addrspace(1) %source
  store i32 %x, ptr addrspace(1) %target
