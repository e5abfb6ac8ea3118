// Corrected form of: a getter returns its pinned slot right after an asynchronous download (after https://github.com/NVIDIA/cudf/issues/2755)
// lint-only
#include <cstdio>
#include <cstdlib>

inline void cuda_try(cudaError_t code) {
    if (code != cudaSuccess) {
        std::fprintf(stderr, "fatal: %s\n", cudaGetErrorString(code));
        std::abort();
    }
}

class Categories {
    int *codes_, *slot_;
    cudaStream_t stream_;

public:
    explicit Categories(size_t rows) {
        cuda_try(cudaStreamCreate(&stream_));
        cuda_try(cudaHostAlloc(&slot_, sizeof(int), cudaHostAllocDefault));
        cuda_try(cudaMallocAsync(&codes_, rows * sizeof(int), stream_));
        cuda_try(cudaMemsetAsync(codes_, 0, rows * sizeof(int), stream_));
    }
    ~Categories() {
        cuda_try(cudaFreeAsync(codes_, stream_));
        cuda_try(cudaStreamSynchronize(stream_));
        cuda_try(cudaFreeHost(slot_));
        cuda_try(cudaStreamDestroy(stream_));
    }
    int operator[](size_t row) {
        cuda_try(cudaMemcpyAsync(slot_, codes_ + row, sizeof(int), cudaMemcpyDeviceToHost, stream_));
        cuda_try(cudaStreamSynchronize(stream_));
        return *slot_;
    }
};

int main() {
    Categories column(1000);
    return column[42];
}
