; Only the kernel remains.
  %x = call i32 @square(i32 %n)
  store i32 %x, ptr addrspace(1) %to

define i32 @square(i32 %x) noinline {
  %product = mul i32 %x, %x
  ret i32 %product
}
