// Corrected form of: a cached pointer outlives the growth of its workspace
// lint-only
#include <stdexcept>

inline void cu(cudaError_t result) {
    if (result) throw std::runtime_error(cudaGetErrorName(result));
}

struct Workspace {
    void *base = nullptr;
    size_t capacity = 0;
    template <class T> T *get(size_t count) {
        if (count * sizeof(T) > capacity) {
            cu(cudaFree(base));
            capacity = count * sizeof(T);
            cu(cudaMalloc(&base, capacity));
        }
        return static_cast<T *>(base);
    }
};

__global__ void iota(int *v) { v[blockIdx.x * blockDim.x + threadIdx.x] = threadIdx.x; }

int main() {
    Workspace ws;
    int *ids = ws.get<int>(256);
    iota<<<1, 256>>>(ids);
    cu(cudaGetLastError());

    double *sums = ws.get<double>(4096);
    cu(cudaMemset(sums, 0, 4096 * sizeof(double)));
    ids = ws.get<int>(256);
    iota<<<1, 256>>>(ids);
    cu(cudaGetLastError());
    cu(cudaDeviceSynchronize());
    cu(cudaFree(ws.base));
}
