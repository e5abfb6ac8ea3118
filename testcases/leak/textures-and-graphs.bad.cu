// Objects other than memory, streams and events.
// lint-only
#include <cstdlib>
#include <mutex>
#define OK(call) do { if ((call) != cudaSuccess) abort(); } while (0)
#define LAUNCHED() OK(cudaGetLastError())

#include <vector>
__global__ void sample(cudaTextureObject_t texture, float *out) { *out = tex1Dfetch<float>(texture, 0); }

void texture_left_behind(const cudaResourceDesc *resource, const cudaTextureDesc *how, float *out) {
    cudaTextureObject_t texture;
    OK(cudaCreateTextureObject(&texture, resource, how, nullptr)); // expect: leak
    sample<<<1, 1>>>(texture, out);
    LAUNCHED();
}

void texture_used_late(const cudaResourceDesc *resource, const cudaTextureDesc *how, float *out) {
    cudaTextureObject_t texture;
    OK(cudaCreateTextureObject(&texture, resource, how, nullptr));
    OK(cudaDestroyTextureObject(texture));
    sample<<<1, 1>>>(texture, out); // expect: destroyed-handle
    LAUNCHED();
}

static void upload(int *to, cudaStream_t stream) {
    std::vector<int> values(4);
    OK(cudaMemcpyAsync(to, values.data(), 16, cudaMemcpyHostToDevice, stream));
}

void graph_left_behind(int *to, cudaStream_t stream) {
    cudaGraph_t graph;
    cudaGraphExec_t instance;
    OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    upload(to, stream);
    OK(cudaStreamEndCapture(stream, &graph)); // expect: leak
    OK(cudaGraphInstantiate(&instance, graph));
    OK(cudaGraphLaunch(instance, stream)); // expect: use-after-free
    OK(cudaGraphExecDestroy(instance));
}
