; With AVX-512, LLVM must not see the zeros in a shuffle of 64 bytes.
; with: cpu=x86-64-v4
  %v = load <16 x i32>, ptr addrspace(1) %from
  %spread = shufflevector <16 x i32> %v, <16 x i32> zeroinitializer, <4 x i32> <i32 0, i32 16, i32 9, i32 16>
  store <4 x i32> %spread, ptr addrspace(1) %to
