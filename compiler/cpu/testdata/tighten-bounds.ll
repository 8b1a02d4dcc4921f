; The work-items past a uniform bound do nothing, so their loop stops there.
; with: widen
  %local = call i64 @__local_id_0()
  %short = trunc i64 %local to i32
  %active = icmp ult i32 %short, %n
  br i1 %active, label %then, label %end
then:
  store i32 1, ptr addrspace(1) %to
  br label %end
end:
