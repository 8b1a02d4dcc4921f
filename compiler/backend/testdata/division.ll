; division in @k: neither zero nor -1 reaches the instruction.

define spir_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in, i32 %n) {
start:
  %x = load i32, ptr addrspace(1) %in
  %q = sdiv i32 %x, %n
  %r = urem i32 %q, %n
  %c = sdiv i32 %r, 3
  store i32 %c, ptr addrspace(1) %out
  ret void
}
