// Bug: an operator functor gets the host vector instead of its device copy (after https://github.com/deepmodeling/abacus-develop/pull/6862)
// lint-only
#include <vector>
#include <stdexcept>

inline void ensure(cudaError_t result) {
    if (result) throw std::runtime_error(cudaGetErrorName(result));
}

template <typename T> __global__ void scale_columns(T *m, const T *factor, int rows) {
    for (int r = threadIdx.x; r < rows; r += blockDim.x) m[blockIdx.x * rows + r] *= factor[blockIdx.x];
}

template <typename T> struct ScaleOp {
    void operator()(T *m, const T *factor, int rows, int cols) const {
        scale_columns<T><<<cols, 64>>>(m, factor, rows);  // expect: host-ptr-to-device
        ensure(cudaGetLastError());
    }
};

static void refresh(double *basis, int rows, const std::vector<double> *values) {
    double *staged = nullptr;
    const size_t bytes = values->size() * sizeof(double);
    ensure(cudaMalloc(&staged, bytes));
    ensure(cudaMemcpy(staged, values->data(), bytes, cudaMemcpyHostToDevice));
    ScaleOp<double>()(basis, values->data(), rows, int(values->size()));
    ensure(cudaDeviceSynchronize());
    ensure(cudaFree(staged));
}

int main() {
    std::vector<double> values{0.5, 1.5, 4.0};
    double *basis;
    ensure(cudaMalloc(&basis, 300 * sizeof *basis));
    ensure(cudaMemset(basis, 0, 300 * sizeof *basis));
    refresh(basis, 100, &values);
    ensure(cudaFree(basis));
}
