; An id becomes a parameter of the work-item's function, and what the launch assumes becomes a constant.
; with: n=5
  %size = call i64 @__local_size_0()
  store i64 %size, ptr addrspace(1) %to
  store i32 %n, ptr addrspace(1) %from
