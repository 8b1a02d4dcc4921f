; An accessor is inlined for the format that the launch assumes.
; with: image=3
  %format = load i32, ptr addrspace(1) %in
  %texel = call i32 @__image_read(ptr addrspace(1) %in, i32 %format)
  store i32 %texel, ptr addrspace(1) %to

declare i32 @__image_read(ptr addrspace(1), i32)
; library:
define i32 @__image_read(ptr addrspace(1) %image, i32 %format) noinline {
  %at = getelementptr i32, ptr addrspace(1) %image, i32 %format
  %texel = load i32, ptr addrspace(1) %at
  ret i32 %texel
}
