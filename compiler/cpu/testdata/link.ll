; A built-in gets its definition.
  %x = call i32 @twice(i32 %n)
  store i32 %x, ptr addrspace(1) %to

declare i32 @twice(i32)
; library:
define i32 @twice(i32 %x) {
  %sum = add i32 %x, %x
  ret i32 %sum
}
