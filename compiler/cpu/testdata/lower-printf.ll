; The arguments become tagged words in private memory.
  %status = call i32 (ptr addrspace(2), ...) @printf(ptr addrspace(2) @format, i32 %n)

@format = addrspace(2) constant [3 x i8] c"%d\00"
declare i32 @printf(ptr addrspace(2), ...)
