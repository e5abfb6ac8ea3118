// needs-kernels
// Fills an array with squares; the guard turns away the threads past the end.
// link: -lineinfo
#include <cstdio>
#include <cstdlib>
#include <vector>
#include <cuda_runtime.h>

#define CHECK(call) do { cudaError_t e_ = (call); if (e_ != cudaSuccess) { \
    fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, cudaGetErrorString(e_)); exit(2); } } while (0)

__global__ void squares(int *out, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) out[i] = i * i;
}

int main() {
    const int n = 100;
    std::vector<int> result(n);
    int *out;
    CHECK(cudaMalloc(&out, n * sizeof(int)));
    squares<<<2, 64>>>(out, n);
    CHECK(cudaGetLastError());
    CHECK(cudaMemcpy(result.data(), out, result.size() * sizeof(int), cudaMemcpyDeviceToHost));
    CHECK(cudaFree(out));
    int right = 0;
    for (int i = 0; i < n; i++) right += result[i] == i * i;
    printf("%d of %d squares are right; the last is %d\n", right, n, result[n - 1]);
    return right != n;
}
