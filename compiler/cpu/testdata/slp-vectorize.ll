; At width 1, the operations on the elements of a source vector are joined.
; with: local=1 widen
  %v = load <2 x double>, ptr addrspace(1) %in
  %x = extractelement <2 x double> %v, i32 0
  %y = extractelement <2 x double> %v, i32 1
  %p = fdiv double %x, 3.0
  %q = fdiv double %y, 5.0
  %second = getelementptr double, ptr addrspace(1) %out, i64 1
  store double %p, ptr addrspace(1) %out
  store double %q, ptr addrspace(1) %second
