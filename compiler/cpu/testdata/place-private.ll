; Each element of an array holds those of all lanes.
; with: widen
  %array = alloca [80 x i32]
  %written = getelementptr i32, ptr %array, i32 %n
  store i32 7, ptr %written
  %read = getelementptr i32, ptr %array, i64 %id
  %x = load i32, ptr %read
  store i32 %x, ptr addrspace(1) %to
