// Corrected form of: a host snapshot goes to the device release function (after https://github.com/arrayfire/arrayfire/issues/1635)
// lint-only
#include <cstdio>
#include <cstdlib>

inline void guard(cudaError_t code) {
    if (code != cudaSuccess) {
        std::fprintf(stderr, "fatal: %s\n", cudaGetErrorString(code));
        std::abort();
    }
}

namespace arr {
void release(const void *p) { guard(cudaFree(const_cast<void *>(p))); }

struct Array {
    float *cells;
    size_t count;
    template <class T> T *snapshot() const {
        T *copy = new T[count];
        guard(cudaMemcpy(copy, cells, count * sizeof(T), cudaMemcpyDeviceToHost));
        return copy;
    }
};

Array zeros(size_t count) {
    Array a{nullptr, count};
    guard(cudaMalloc(&a.cells, count * sizeof(float)));
    guard(cudaMemset(a.cells, 0, count * sizeof(float)));
    return a;
}
} // namespace arr

int main() {
    arr::Array grid = arr::zeros(64 * 64);
    float *seen = grid.snapshot<float>();
    std::printf("%g\n", seen[7]);
    delete[] seen;
    arr::release(grid.cells);
}
