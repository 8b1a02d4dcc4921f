; The edge that keep-exits-in-loops has added is known never to be taken.
  %always = call i1 @__always()
  br i1 %always, label %then, label %end
then:
  store i32 %n, ptr addrspace(1) %to
  br label %end
end:

declare i1 @__always() memory(none)
