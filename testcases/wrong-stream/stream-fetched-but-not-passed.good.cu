// lint-only
// A framework operator that numbers the cells of a lattice on the framework's current stream.
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <vector>
#include <cuda_runtime.h>

#define CHECK(call) do { cudaError_t e_ = (call); if (e_ != cudaSuccess) { \
    fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, cudaGetErrorString(e_)); exit(2); } } while (0)

namespace fw {
thread_local cudaStream_t active = nullptr;
cudaStream_t current_stream() { return active; }
}

__global__ void number_cells(int *cells, int count) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count) cells[i] += i;
}

void build_lattice(int *cells, int count) {
    if (count <= 0) return;
    cudaStream_t stream = fw::current_stream();
    CHECK(cudaMemsetAsync(cells, 0, count * sizeof(int), stream));
    number_cells<<<(count + 255) / 256, 256, 0, stream>>>(cells, count);
    CHECK(cudaGetLastError());
}

#ifndef NO_MAIN
int main() {
    const int count = 5000;
    int *cells;
    CHECK(cudaMalloc(&cells, count * sizeof(int)));
    CHECK(cudaStreamCreateWithFlags(&fw::active, cudaStreamNonBlocking));
    build_lattice(cells, count);
    CHECK(cudaStreamSynchronize(fw::active));
    std::vector<int> got(count);
    CHECK(cudaMemcpy(got.data(), cells, count * sizeof(int), cudaMemcpyDeviceToHost));
    CHECK(cudaStreamDestroy(fw::active));
    CHECK(cudaFree(cells));
    return got[count - 1] == count - 1 ? 0 : 1;
}
#endif
