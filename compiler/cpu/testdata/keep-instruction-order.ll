; At width 1, the instructions stay in the order of the tile.
  store i32 %n, ptr addrspace(1) %to
