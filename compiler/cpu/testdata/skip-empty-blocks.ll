; A division is worth a test for an empty mask.
; with: widen
  %x = load float, ptr addrspace(1) %from
  %positive = fcmp ogt float %x, 0.0
  br i1 %positive, label %then, label %end
then:
  %inverse = fdiv float 1.0, %x
  store float %inverse, ptr addrspace(1) %to
  br label %end
end:
