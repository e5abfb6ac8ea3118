// Correct: a smart pointer beside raw members, all released by the destructor. The class cannot be assigned.
// lint-only
#include <cstdlib>
#include <cuda_runtime.h>
#include <memory>
#define OK(c)                                                                                                          \
    do {                                                                                                               \
        if ((c) != cudaSuccess)                                                                                        \
            abort();                                                                                                   \
    } while (0)
struct Deleter {
    void operator()(float *p) const {
        (void)cudaFreeHost(p);
    }
};
class Ring {
    std::unique_ptr<float, Deleter> host;
    float *dev = nullptr;
    cudaStream_t s;

  public:
    Ring() {
        float *p;
        OK(cudaMallocHost(&p, 256));
        host.reset(p);
        OK(cudaMalloc(&dev, 256));
        OK(cudaStreamCreate(&s));
    }
    ~Ring() {
        (void)cudaFree(dev);
        (void)cudaStreamDestroy(s);
    }
    float pull() {
        OK(cudaMemcpyAsync(host.get(), dev, 256, cudaMemcpyDeviceToHost, s));
        OK(cudaStreamSynchronize(s));
        return *host;
    }
    void push(float v) {
        *host = v;
        OK(cudaMemcpy(dev, host.get(), 4, cudaMemcpyHostToDevice));
    }
};
