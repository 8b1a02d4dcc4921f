kernel void collatz(global int *steps) {
    int count = 0;
    for (ulong n = get_global_id(0) + 1; n != 1; count++) {
        if (n % 2 == 0)
            n /= 2;
        else
            n = 3 * n + 1;
    }
    steps[get_global_id(0)] = count;
}
