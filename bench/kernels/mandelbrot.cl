kernel void mandelbrot(global int *counts, int size, int limit) {
    int px = get_global_id(0), py = get_global_id(1), count = 0;
    float cx = 2.5f * px / size - 2, cy = 2.5f * py / size - 1.25f, x = 0, y = 0;
    while (count < limit && x * x + y * y <= 4) {
        float next = x * x - y * y + cx;
        y = 2 * x * y + cy;
        x = next;
        count++;
    }
    counts[py * size + px] = count;
}
