// lint-only
// Keeps a sketch in shared memory if it fits, and otherwise in global memory.
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <vector>
#include <cuda_runtime.h>

#define CHECK(call) do { cudaError_t e_ = (call); if (e_ != cudaSuccess) { \
    fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, cudaGetErrorString(e_)); exit(2); } } while (0)

__global__ void add_shared(int *sketch, int n) {
    extern __shared__ int local[];
    local[n - 1] = 1;
    sketch[n - 1] = local[n - 1];
}
__global__ void add_global(int *sketch, int n) { sketch[n - 1] = 1; }

class Sketch {
public:
    Sketch(int *storage, int n) : storage_(storage), n_(n) {}
    void add(cudaStream_t stream);
private:
    template <class Kernel> bool fits(Kernel kernel, int bytes) const {
        bool ok = cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes) == cudaSuccess;
        (void)cudaGetLastError();
        return ok;
    }
    int *storage_, n_;
};

void Sketch::add(cudaStream_t stream) {
    int bytes = n_ * static_cast<int>(sizeof(int));
    if (fits(add_shared, bytes)) add_shared<<<1, 1, bytes, stream>>>(storage_, n_);
    else add_global<<<1, 1, 0, stream>>>(storage_, n_);
    CHECK(cudaGetLastError());
}

#ifndef NO_MAIN
int main() {
    const int n = 1 << 18;
    int *storage, got = 0;
    CHECK(cudaMalloc(&storage, n * sizeof(int)));
    Sketch(storage, n).add(nullptr);
    CHECK(cudaMemcpy(&got, storage + n - 1, sizeof got, cudaMemcpyDeviceToHost));
    CHECK(cudaFree(storage));
    return got == 1 ? 0 : 1;
}
#endif
