; The mark of a variable becomes a slot through which a debugger finds it.
define spir_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in, i32 %n) "trefoil-debug" !dbg !3 {
  %x = alloca i32
    #dbg_declare(ptr %x, !4, !DIExpression(), !DILocation(line: 1, scope: !3))
  store i32 %n, ptr %x
  ret void
}

!llvm.module.flags = !{!0}
!llvm.dbg.cu = !{!1}
!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = distinct !DICompileUnit(language: DW_LANG_OpenCL, file: !2, emissionKind: FullDebug)
!2 = !DIFile(filename: "k.cl", directory: "")
!3 = distinct !DISubprogram(name: "k", file: !2, type: !DISubroutineType(types: !{}), unit: !1)
!4 = !DILocalVariable(name: "x", scope: !3, type: !DIBasicType(name: "int", size: 32))
