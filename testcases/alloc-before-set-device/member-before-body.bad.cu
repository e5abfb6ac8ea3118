// Bug: a member allocates before the constructor's body selects the device
// gpus: 2
// lint-only
#include <cstdio>
#include <cstdlib>

inline void hold(cudaError_t code) {
    if (code != cudaSuccess) {
        std::fprintf(stderr, "fatal: %s\n", cudaGetErrorString(code));
        std::abort();
    }
}

struct Bindings {
    float *input;
    Bindings() { hold(cudaMalloc(&input, 224 * sizeof(float))); }  // expect: alloc-before-set-device
    ~Bindings() { hold(cudaFree(input)); }
};

__global__ void warm(float *input) { input[threadIdx.x] = 0.5f; }

class Engine {
    Bindings io_;

public:
    explicit Engine(int gpu) { hold(cudaSetDevice(gpu)); }
    void infer() {
        warm<<<1, 224>>>(io_.input);  // allow: wrong-device-ptr
        hold(cudaGetLastError());
        hold(cudaDeviceSynchronize());
    }
};

int main(int argc, char **argv) {
    Engine engine(argc > 1 ? std::atoi(argv[1]) : 1);
    engine.infer();
}
