; At width 1, the operations on the elements of a source vector are joined.
; with: local=1 widen
  %v = load <4 x float>, ptr addrspace(1) %in
  %scale = sitofp i32 %n to float
  %x = extractelement <4 x float> %v, i32 0
  %y = extractelement <4 x float> %v, i32 1
  %z = extractelement <4 x float> %v, i32 2
  %w = extractelement <4 x float> %v, i32 3
  %qx = fdiv float %x, %scale
  %cx = fcmp olt float %qx, %x
  %qy = fdiv float %y, %scale
  %cy = fcmp olt float %qy, %y
  %qz = fdiv float %z, %scale
  %cz = fcmp olt float %qz, %z
  %qw = fdiv float %w, %scale
  %cw = fcmp olt float %qw, %w
  %two = or i1 %cx, %cy
  %three = or i1 %two, %cz
  %any = or i1 %three, %cw
  %result = zext i1 %any to i32
  store i32 %result, ptr addrspace(1) %out
