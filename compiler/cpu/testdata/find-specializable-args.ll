; The value of an argument that makes an address may give faster code.
  %at = getelementptr i32, ptr addrspace(1) %to, i32 %n
  store i32 1, ptr addrspace(1) %at
