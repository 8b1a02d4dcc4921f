// The assignment step of k-means.
kernel void nearest_center(global int *nearest, global const int *points, global const int *centers,
                           int center_count, int features) {
    int i = get_global_id(0), best = 0, best_distance = INT_MAX;
    for (int c = 0; c < center_count; c++) {
        int distance = 0;
        for (int f = 0; f < features; f++) {
            int d = points[i * features + f] - centers[c * features + f];
            distance += d * d;
        }
        if (distance < best_distance) {
            best_distance = distance;
            best = c;
        }
    }
    nearest[i] = best;
}
