// With the per-thread default stream, stream 0 does not wait for a capturing stream.
// lint: --default-stream per-thread
// link: --default-stream per-thread
// lint-only
#include <cstdio>
#include <cstdlib>
#include <cstring>

#define CHECK(call) do { int s_ = (int)(call); if (s_) { fprintf(stderr, "line %d: status %d\n", __LINE__, s_); exit(2); } } while (0)

__global__ void step(int *state) { state[threadIdx.x] = 1; }

int main() {
    int *state, *other;
    cudaStream_t stream;
    cudaGraph_t graph;
    CHECK(cudaMalloc(&state, 256));
    CHECK(cudaMalloc(&other, 256));
    CHECK(cudaStreamCreate(&stream));
    CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    step<<<1, 64, 0, stream>>>(state);
    step<<<1, 64>>>(other);
    CHECK(cudaGetLastError());
    CHECK(cudaStreamEndCapture(stream, &graph));
    CHECK(cudaDeviceSynchronize());
    CHECK(cudaGraphDestroy(graph));
    CHECK(cudaFree(other));
    CHECK(cudaFree(state));
    CHECK(cudaStreamDestroy(stream));
    return 0;
}
