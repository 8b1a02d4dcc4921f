kernel void binary_search(global int *positions, global const int *keys, global const int *sorted, int n) {
    int key = keys[get_global_id(0)], low = 0, high = n - 1, found = -1;
    while (low <= high) {
        int middle = (low + high) / 2, value = sorted[middle];
        if (value == key) {
            found = middle;
            break;
        }
        if (value < key)
            low = middle + 1;
        else
            high = middle - 1;
    }
    positions[get_global_id(0)] = found;
}
