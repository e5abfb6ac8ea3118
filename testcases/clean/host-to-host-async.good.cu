// A copy between two host buffers has finished when the call returns, even an asynchronous one.
// lint-only
#include <cstdio>
#include <cstdlib>
#include <cstring>

#define CHECK(call) do { int s_ = (int)(call); if (s_) { fprintf(stderr, "line %d: status %d\n", __LINE__, s_); exit(2); } } while (0)

int main() {
    int *from, *to, expected[256];
    cudaStream_t stream;
    CHECK(cudaStreamCreate(&stream));
    CHECK(cudaMallocHost(&from, sizeof expected));
    CHECK(cudaMallocHost(&to, sizeof expected));
    for (int i = 0; i < 256; i++) from[i] = expected[i] = i;
    CHECK(cudaMemcpyAsync(to, from, sizeof expected, cudaMemcpyHostToHost, stream));
    int differs = memcmp(to, expected, sizeof expected);
    CHECK(cudaFreeHost(from));
    CHECK(cudaFreeHost(to));
    CHECK(cudaStreamDestroy(stream));
    return differs != 0;
}
