; A sub-group is a vector even without widen. (keep-linear only starts the stage.)
; with: sub-groups keep-linear
  %votes = call i32 @__sub_group_ballot(i32 %int)
  store i32 %votes, ptr addrspace(1) %to
