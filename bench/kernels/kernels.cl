// The kernels of kernels.cu, for Oclgrind.
kernel void stream(global const float *x, global float *y, int count) {
    int i = get_global_id(0);
    if (i < count)
        y[i] = 2 * x[i] + y[i];
}

kernel void product(global const float *a, global const float *b, global float *c, int side) {
    local float left[16][16], right[16][16];
    int x = get_local_id(0), y = get_local_id(1), row = get_global_id(1), column = get_global_id(0);
    float sum = 0;
    for (int tile = 0; tile < side; tile += 16) {
        left[y][x] = a[row * side + tile + x];
        right[y][x] = b[(tile + y) * side + column];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int k = 0; k < 16; k++)
            sum += left[y][k] * right[k][x];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    c[row * side + column] = sum;
}

kernel void collatz(global int *steps) {
    int i = get_global_id(0), taken = 0;
    for (unsigned n = i % 100000 + 1; n != 1; taken++)
        n = n % 2 ? 3 * n + 1 : n / 2;
    steps[i] = taken;
}

kernel void reduce(global const int *values, global int *sums) {
    local int part[256];
    int t = get_local_id(0);
    part[t] = values[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int step = 128; step; step /= 2) {
        if (t < step)
            part[t] += part[t + step];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (t == 0)
        sums[get_group_id(0)] = part[0];
}

kernel void histogram(global const int *values, global int *bins, int count) {
    local int own[256];
    int t = get_local_id(0);
    own[t] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = get_global_id(0); i < count; i += get_global_size(0))
        atomic_add(&own[values[i] & 255], 1);
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_add(&bins[t], own[t]);
}
