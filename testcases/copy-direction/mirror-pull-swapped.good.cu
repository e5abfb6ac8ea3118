// Corrected form of: a mirrored array's download keeps the argument order of its upload
// lint-only
#include <vector>
#include <cstdio>
#include <cstdlib>

inline void trap(cudaError_t code) {
    if (code != cudaSuccess) {
        std::fprintf(stderr, "fatal: %s\n", cudaGetErrorString(code));
        std::abort();
    }
}

template <class T> struct Mirror {
    std::vector<T> cpu;
    T *gpu = nullptr;
    explicit Mirror(size_t n) : cpu(n) { trap(cudaMalloc(&gpu, bytes())); }
    ~Mirror() { trap(cudaFree(gpu)); }
    size_t bytes() const { return cpu.size() * sizeof(T); }
    void push() { trap(cudaMemcpy(gpu, cpu.data(), bytes(), cudaMemcpyHostToDevice)); }
    void pull() { trap(cudaMemcpy(cpu.data(), gpu, bytes(), cudaMemcpyDeviceToHost)); }
};

__global__ void age(short *years, size_t n) {
    for (size_t i = threadIdx.x; i < n; i += blockDim.x) ++years[i];
}

int main(int argc, char **argv) {
    Mirror<short> herd(argc > 1 ? std::atol(argv[1]) : 777);
    herd.push();
    age<<<1, 96>>>(herd.gpu, herd.cpu.size());
    trap(cudaPeekAtLastError());
    herd.pull();
    return herd.cpu.back() != 1;
}
