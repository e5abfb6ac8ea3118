// lint-only
// A singleton cache of pinned blocks, each with the event of its last use.
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <vector>
#include <cuda_runtime.h>
#include <map>

#define CHECK(call) do { cudaError_t e_ = (call); if (e_ != cudaSuccess) { \
    fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, cudaGetErrorString(e_)); exit(2); } } while (0)

class PinnedCache {
public:
    static PinnedCache &instance() { static PinnedCache cache; return cache; }
    ~PinnedCache() { clear(); }
    void *take(size_t bytes) {
        Block &b = blocks_[bytes];
        if (!b.memory) {
            CHECK(cudaMallocHost(&b.memory, bytes));
            CHECK(cudaEventCreate(&b.used));
        }
        return b.memory;
    }
    void used(size_t bytes, cudaStream_t stream) { CHECK(cudaEventRecord(blocks_[bytes].used, stream)); }
    void clear() {
        for (auto &entry : blocks_) {
            log(cudaEventSynchronize(entry.second.used));
            log(cudaEventDestroy(entry.second.used));
            log(cudaFreeHost(entry.second.memory));
        }
        blocks_.clear();
    }
private:
    static void log(cudaError_t e) { if (e != cudaSuccess) fprintf(stderr, "cache: %s\n", cudaGetErrorString(e)); }
    struct Block { void *memory = nullptr; cudaEvent_t used = nullptr; };
    std::map<size_t, Block> blocks_;
};

int main() {
    int *staging = static_cast<int *>(PinnedCache::instance().take(sizeof(int)));
    int *device, got = 0;
    *staging = 17;
    CHECK(cudaMalloc(&device, sizeof(int)));
    CHECK(cudaMemcpyAsync(device, staging, sizeof(int), cudaMemcpyHostToDevice, nullptr));
    PinnedCache::instance().used(sizeof(int), nullptr);
    CHECK(cudaMemcpy(&got, device, sizeof got, cudaMemcpyDeviceToHost));
    CHECK(cudaFree(device));
    PinnedCache::instance().clear();
    return got == 17 ? 0 : 1;
}
