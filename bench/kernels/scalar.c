/* What the kernels of kernels.cu compute, as plain loops. speed.py builds this with -O2 and no vectorisation. */

void scalar_stream(const float *x, float *y, int count) {
    for (int i = 0; i < count; i++)
        y[i] = 2 * x[i] + y[i];
}

/* In the order that suits a CPU's cache. */
void scalar_product(const float *a, const float *b, float *c, int side) {
    for (int row = 0; row < side; row++)
        for (int k = 0; k < side; k++)
            for (int column = 0; column < side; column++)
                c[row * side + column] = (k ? c[row * side + column] : 0) + a[row * side + k] * b[k * side + column];
}

void scalar_collatz(int *steps, int count) {
    for (int i = 0; i < count; i++) {
        int taken = 0;
        for (unsigned n = (unsigned)i % 100000 + 1; n != 1; taken++)
            n = n % 2 ? 3 * n + 1 : n / 2;
        steps[i] = taken;
    }
}

void scalar_reduce(const int *values, int *sums, int count) {
    for (int block = 0; block < count / 256; block++) {
        int sum = 0;
        for (int i = 0; i < 256; i++)
            sum += values[256 * block + i];
        sums[block] = sum;
    }
}

void scalar_histogram(const int *values, int *bins, int count) {
    for (int i = 0; i < count; i++)
        bins[values[i] & 255]++;
}
