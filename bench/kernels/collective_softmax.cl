kernel void collective_softmax(global float *out, global const float *in) {
    float x = in[get_global_id(0)];
    float e = exp(x - work_group_reduce_max(x));
    out[get_global_id(0)] = e / work_group_reduce_add(e);
}
