; Tiny groups run as one, and the local id follows from the global one.
; with: local=2
  %local = call i64 @__local_id_0()
  store i64 %local, ptr addrspace(1) %to
