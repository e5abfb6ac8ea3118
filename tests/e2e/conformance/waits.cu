// Prints, for each transfer and each pair of memory spaces, whether it returned before its stream's earlier work ended.
#include <cstdio>
#include <cstdlib>

constexpr size_t kBytes = 4096;
static __device__ char symbol[kBytes];

static __global__ void spin() {
    for (long long start = clock64(); clock64() - start < 100000000;) {}
}

template <typename Call> static void measure(const char *name, const char *to, const char *from, Call call) {
    bool waited = true;
    // A stall of this thread looks like a wait, so one early return decides.
    for (int attempt = 0; attempt < 2 && waited; attempt++) {
        cudaEvent_t spun;
        cudaEventCreate(&spun);
        spin<<<1, 1>>>();
        cudaEventRecord(spun);
        if (call() != cudaSuccess)
            exit(1);
        waited = cudaEventQuery(spun) == cudaSuccess;
        cudaDeviceSynchronize();
    }
    printf("%s %s %s %d\n", name, to, from, waited);
}

#define MEASURE(to, from, name, ...) measure(#name, to, from, [&] { return name(__VA_ARGS__); })

int main() {
    const char *spaces[] = {"host", "device", "pinned", "managed"};
    char *memory[4] = {(char *)calloc(2, kBytes)};
    cudaArray_t array;
    cudaChannelFormatDesc format = cudaCreateChannelDesc<char>();
    cudaMalloc(&memory[1], 2 * kBytes);
    cudaMallocHost(&memory[2], 2 * kBytes);
    cudaMallocManaged(&memory[3], 2 * kBytes);
    cudaMallocArray(&array, &format, kBytes, 1);
    for (int i = 0; i < 4; i++) {
        char *one = memory[i];
        for (int from = 0; from < 4; from++) {
            MEASURE(spaces[i], spaces[from], cudaMemcpy, one, memory[from] + kBytes, kBytes, cudaMemcpyDefault);
            MEASURE(spaces[i], spaces[from], cudaMemcpyAsync, one, memory[from] + kBytes, kBytes, cudaMemcpyDefault);
        }
        MEASURE("device", spaces[i], cudaMemcpyToSymbol, symbol, one, kBytes, 0, cudaMemcpyDefault);
        MEASURE("array", spaces[i], cudaMemcpy2DToArray, array, 0, 0, one, kBytes, kBytes, 1, cudaMemcpyDefault);
        if (i > 0) {
            MEASURE(spaces[i], "unknown", cudaMemset, one, 0, kBytes);
            MEASURE(spaces[i], "unknown", cudaMemsetAsync, one, 0, kBytes);
        }
    }
    MEASURE("device", "device", cudaMemcpyPeer, memory[1], 0, memory[1] + kBytes, 0, kBytes);
}
