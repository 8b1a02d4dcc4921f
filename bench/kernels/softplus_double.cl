kernel void softplus_double(global double *y, global const double *x) {
    y[get_global_id(0)] = log(1 + exp(x[get_global_id(0)]));
}
