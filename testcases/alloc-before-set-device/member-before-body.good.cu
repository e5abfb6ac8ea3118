// Corrected form of: a member allocates before the constructor's body selects the device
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
    Bindings() { hold(cudaMalloc(&input, 224 * sizeof(float))); }
    ~Bindings() { hold(cudaFree(input)); }
};

struct Selected {
    explicit Selected(int gpu) { hold(cudaSetDevice(gpu)); }
};

__global__ void warm(float *input) { input[threadIdx.x] = 0.5f; }

class Engine {
    Selected selected_;
    Bindings io_;

public:
    explicit Engine(int gpu) : selected_(gpu) {}
    void infer() {
        warm<<<1, 224>>>(io_.input);
        hold(cudaGetLastError());
        hold(cudaDeviceSynchronize());
    }
};

int main(int argc, char **argv) {
    Engine engine(argc > 1 ? std::atoi(argv[1]) : 1);
    engine.infer();
}
