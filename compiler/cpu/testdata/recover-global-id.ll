; The group's id times its size, plus the local id, is the global id.
  %group = call i64 @__group_id_0()
  %size = call i64 @__local_size_0()
  %local = call i64 @__local_id_0()
  %first = mul i64 %group, %size
  %index = add i64 %first, %local
  %at = getelementptr i32, ptr addrspace(1) %out, i64 %index
  store i32 %n, ptr addrspace(1) %at
