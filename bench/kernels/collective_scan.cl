kernel void collective_scan(global int *out, global const int *in) {
    out[get_global_id(0)] = work_group_scan_inclusive_add(in[get_global_id(0)]);
}
