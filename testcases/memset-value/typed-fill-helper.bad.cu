// Bug: a typed fill helper forwards a floating-point value to cudaMemset (after https://github.com/deepmodeling/deepmd-kit/pull/1302)
// lint-only
#include <stdexcept>

inline void assure(cudaError_t result) {
    if (result) throw std::runtime_error(cudaGetErrorName(result));
}

template <typename FP> void fill_device(FP *array, const FP value, const int size) {
    assure(cudaMemset(array, value, sizeof(FP) * size));  // expect: memset-value
}

template <typename FP> FP first_deviation(int descriptors) {
    FP *deviation = nullptr, first = 0;
    assure(cudaMalloc(&deviation, sizeof(FP) * descriptors));
    fill_device(deviation, FP(1.0), descriptors);
    assure(cudaMemcpy(&first, deviation, sizeof(FP), cudaMemcpyDeviceToHost));
    assure(cudaFree(deviation));
    return first;
}

int main(int argc, char **argv) {
    const int descriptors = argc > 1 ? atoi(argv[1]) : 552;
    if (descriptors < 1) return 1;
    return first_deviation<float>(descriptors) == 1.0f ? 0 : 1;
}
