; A short array that the lanes index apart stays in registers.
; with: widen
  %array = alloca [3 x i32]
  store <3 x i32> <i32 1, i32 2, i32 3>, ptr %array, align 4
  %written = getelementptr i32, ptr %array, i64 %id
  store i32 7, ptr %written
  %other = xor i64 %id, 1
  %read = getelementptr i32, ptr %array, i64 %other
  %x = load i32, ptr %read
  store i32 %x, ptr addrspace(1) %to
