; Rows do not pay where the quotient is only stored, so the range gets its one dimension back.
; with: range=1 Delinearizable widen delinearize
  %row = lshr i32 %int, 10
  store i32 %row, ptr addrspace(1) %to
