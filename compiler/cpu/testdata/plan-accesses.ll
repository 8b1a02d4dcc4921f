; Each access gets the strategy that suits its address.
; with: widen
  %shared = load i32, ptr addrspace(1) %in
  %index = load i32, ptr addrspace(1) %from
  %at = getelementptr i32, ptr addrspace(1) %out, i32 %index
  store i32 %shared, ptr addrspace(1) %at
