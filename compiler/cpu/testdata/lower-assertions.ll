; An assertion of the audit becomes a branch to a trap.
; with: audit local=1 !IDs32 !Offsets32 !NoAlias
  store i32 %n, ptr addrspace(1) %out
