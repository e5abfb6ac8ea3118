// Five textbook kernels beside the same loops in scalar C. Prints for each its name, its units of work, and the least
// seconds of several turns: CPU time of the loop, CPU time of the kernel, and the kernel's wall time.
// With an argument it only runs kernels, and prints the bytes that they touch and the memory that this took.
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <numeric>
#include <sys/resource.h>
#include <vector>

extern "C" {
void scalar_stream(const float *x, float *y, int count);
void scalar_product(const float *a, const float *b, float *c, int side);
void scalar_collatz(int *steps, int count);
void scalar_reduce(const int *values, int *sums, int count);
void scalar_histogram(const int *values, int *bins, int count);
}

__global__ void stream(const float *x, float *y, int count) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count)
        y[i] = 2 * x[i] + y[i];
}

__global__ void product(const float *a, const float *b, float *c, int side) {
    __shared__ float left[16][16], right[16][16];
    int x = threadIdx.x, y = threadIdx.y, row = blockIdx.y * 16 + y, column = blockIdx.x * 16 + x;
    float sum = 0;
    for (int tile = 0; tile < side; tile += 16) {
        left[y][x] = a[row * side + tile + x];
        right[y][x] = b[(tile + y) * side + column];
        __syncthreads();
        for (int k = 0; k < 16; k++)
            sum += left[y][k] * right[k][x];
        __syncthreads();
    }
    c[row * side + column] = sum;
}

__global__ void collatz(int *steps) {
    int i = blockIdx.x * blockDim.x + threadIdx.x, taken = 0;
    for (unsigned n = i % 100000 + 1; n != 1; taken++)
        n = n % 2 ? 3 * n + 1 : n / 2;
    steps[i] = taken;
}

__global__ void reduce(const int *values, int *sums) {
    __shared__ int part[256];
    int t = threadIdx.x;
    part[t] = values[blockIdx.x * 256 + t];
    __syncthreads();
    for (int step = 128; step; step /= 2) {
        if (t < step)
            part[t] += part[t + step];
        __syncthreads();
    }
    if (t == 0)
        sums[blockIdx.x] = part[0];
}

__global__ void histogram(const int *values, int *bins, int count) {
    __shared__ int own[256];
    own[threadIdx.x] = 0;
    __syncthreads();
    for (int i = blockIdx.x * 256 + threadIdx.x; i < count; i += gridDim.x * 256)
        atomicAdd(&own[values[i] & 255], 1);
    __syncthreads();
    atomicAdd(&bins[threadIdx.x], own[threadIdx.x]);
}

// Every word is read by several threads, and written: the most that the checks keep of any.
__global__ void smooth(float *values, int count) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float sum = values[i] + values[i ^ 1] + values[i ^ 32];
    __syncthreads();
    values[i] = sum;
}

static double seconds(clockid_t clock) {
    timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec + now.tv_nsec / 1e9;
}

template <typename Item> struct Both {
    std::vector<Item> host;
    Item *device;
    Both(int count, int modulus) : host(count) {
        for (Item &item : host)
            item = rand() % modulus;
        cudaMalloc(&device, count * sizeof(Item));
        cudaMemcpy(device, host.data(), count * sizeof(Item), cudaMemcpyHostToDevice);
    }
    ~Both() {
        std::vector<Item> result(host.size());
        if (cudaMemcpy(result.data(), device, host.size() * sizeof(Item), cudaMemcpyDeviceToHost) || result != host)
            exit(9);
        cudaFree(device);
    }
};

template <typename Loop, typename Launch> void compare(const char *name, double work, Loop loop, Launch launch) {
    double scalar = 1e9, cpu = 1e9, wall = 1e9;
    for (int turn = 0; turn < 5; turn++) {
        double start = seconds(CLOCK_PROCESS_CPUTIME_ID);
        loop();
        double middle = seconds(CLOCK_PROCESS_CPUTIME_ID), began = seconds(CLOCK_MONOTONIC);
        launch();
        cudaDeviceSynchronize();
        wall = std::min(wall, seconds(CLOCK_MONOTONIC) - began);
        cpu = std::min(cpu, seconds(CLOCK_PROCESS_CPUTIME_ID) - middle);
        scalar = std::min(scalar, middle - start);
    }
    printf("%s %g %g %g %g\n", name, work, scalar, cpu, wall);
}

static long peak_bytes() {
    rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_maxrss * 1024;
}

static int measure_memory(bool smooths) {
    const int count = 1 << 25;
    float *x, *y, *untouched;
    long before = peak_bytes();
    cudaMalloc(&untouched, 40ul << 30);
    cudaMalloc(&x, count * sizeof(float));
    cudaMalloc(&y, count * sizeof(float));
    cudaMemset(y, 1, count * sizeof(float));
    if (smooths) {
        smooth<<<count / 256, 256>>>(y, count);
    } else {
        cudaMemset(x, 1, count * sizeof(float));
        stream<<<count / 256, 256>>>(x, y, count);
    }
    cudaDeviceSynchronize();
    printf("%zu %ld\n", (smooths ? 1 : 2) * count * sizeof(float), peak_bytes() - before);
    return cudaFree(x) || cudaFree(y) || cudaFree(untouched);
}

int main(int argument_count, char **arguments) {
    if (argument_count > 1)
        return measure_memory(arguments[1][1] == 'm');
    const int count = 1 << 23, side = 512, starts = 1 << 19;
    Both<float> x(count, 8), y(count, 8), a(side * side, 8), b(side * side, 8), c(side * side, 1);
    Both<int> steps(starts, 1), values(count, 1 << 20), sums(count / 256, 1), bins(256, 1);
    compare("stream", count, [&] { scalar_stream(x.host.data(), y.host.data(), count); },
            [&] { stream<<<count / 256, 256>>>(x.device, y.device, count); });
    compare("product", 1.0 * side * side * side, [&] { scalar_product(a.host.data(), b.host.data(), c.host.data(), side); },
            [&] { product<<<dim3(side / 16, side / 16), dim3(16, 16)>>>(a.device, b.device, c.device, side); });
    scalar_collatz(steps.host.data(), starts);
    compare("collatz", std::accumulate(steps.host.begin(), steps.host.end(), 0.0), [&] { scalar_collatz(steps.host.data(), starts); },
            [&] { collatz<<<starts / 256, 256>>>(steps.device); });
    compare("reduce", count, [&] { scalar_reduce(values.host.data(), sums.host.data(), count); },
            [&] { reduce<<<count / 256, 256>>>(values.device, sums.device); });
    compare("histogram", count, [&] { scalar_histogram(values.host.data(), bins.host.data(), count); },
            [&] { histogram<<<count / 8192, 256>>>(values.device, bins.device, count); });
}
