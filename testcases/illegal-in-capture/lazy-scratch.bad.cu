// Bug: a layer allocates its scratch on first use, which is inside a capture
// lint-only
#include <stdexcept>

inline void step(cudaError_t result) {
    if (result) throw std::runtime_error(cudaGetErrorName(result));
}

__global__ void forward_kernel(float *scratch) { scratch[threadIdx.x] = threadIdx.x; }

struct Layer {
    float *scratch = nullptr;
    void prepare() {
        if (scratch == nullptr) step(cudaMalloc(&scratch, 128 * sizeof(float)));  // expect: illegal-in-capture
    }
    void forward(cudaStream_t s) {
        prepare();
        forward_kernel<<<1, 128, 0, s>>>(scratch);
        step(cudaGetLastError());
    }
};

template <class Body> cudaGraphExec_t record(cudaStream_t s, Body body) {
    cudaGraph_t graph;
    cudaGraphExec_t exec;
    step(cudaStreamBeginCapture(s, cudaStreamCaptureModeThreadLocal));
    body();
    step(cudaStreamEndCapture(s, &graph));
    step(cudaGraphInstantiate(&exec, graph, 0));
    step(cudaGraphDestroy(graph));
    return exec;
}

int main() {
    cudaStream_t s;
    step(cudaStreamCreate(&s));
    Layer layer;
    cudaGraphExec_t exec = record(s, [&] { layer.forward(s); });
    step(cudaGraphLaunch(exec, s));
    step(cudaStreamSynchronize(s));
    step(cudaGraphExecDestroy(exec));
    step(cudaFree(layer.scratch));
    step(cudaStreamDestroy(s));
}
