; What a built-in asks about the processor becomes a constant.
  %fused = call i32 @__has_fma()
  store i32 %fused, ptr addrspace(1) %to

declare i32 @__has_fma()
