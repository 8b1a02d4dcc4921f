kernel void waves(global float *y, global const float *x) {
    float v = x[get_global_id(0)];
    y[get_global_id(0)] = sin(v) * cos(2 * v) + pow(v, 0.3f) + tanh(v - 5);
}
