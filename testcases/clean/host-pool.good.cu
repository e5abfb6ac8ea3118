// The CPU may use memory from a pool that lies on a host NUMA node.
// lint-only
#include <cstdio>
#include <cstdlib>
#include <cstring>

#define CHECK(call) do { int s_ = (int)(call); if (s_) { fprintf(stderr, "line %d: status %d\n", __LINE__, s_); exit(2); } } while (0)

int main() {
    cudaMemPoolProps properties = {};
    properties.allocType = cudaMemAllocationTypePinned;
    properties.location.type = cudaMemLocationTypeHostNuma;
    properties.location.id = 0;
    cudaMemPool_t pool;
    cudaStream_t stream;
    CHECK(cudaStreamCreate(&stream));
    CHECK(cudaMemPoolCreate(&pool, &properties));
    int *staging;
    CHECK(cudaMallocFromPoolAsync(&staging, 256 * sizeof(int), pool, stream));
    CHECK(cudaStreamSynchronize(stream));
    for (int i = 0; i < 256; i++) staging[i] = i;
    int last = staging[255];
    CHECK(cudaFreeAsync(staging, stream));
    CHECK(cudaStreamSynchronize(stream));
    CHECK(cudaMemPoolDestroy(pool));
    CHECK(cudaStreamDestroy(stream));
    return last == 255 ? 0 : 1;
}
