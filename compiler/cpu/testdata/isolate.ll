; A function of the program is hidden, and loses a name that LLVM would take for the C library's.
  %x = call float @sinf(float 1.0)
  store float %x, ptr addrspace(1) %to

define float @sinf(float %x) {
start:
  ret float %x
}
