; An addition to a near bin goes to the thread's own copy.
  %old = atomicrmw add ptr addrspace(1) %to, i32 %n monotonic
