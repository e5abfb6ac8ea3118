// A pool hands a block out again as soon as it has it back.
// lint-only
#include <algorithm>
#include <cstdint>
#include <cstdlib>
#define OK(call) do { if ((call) != 0) abort(); } while (0)
#define LAUNCHED() OK(cudaGetLastError())

#include <vector>

class Pool {
    std::vector<void *> spare;
public:
    void *acquire() {
        void *block;
        if (spare.empty()) {
            OK(cudaMallocHost(&block, 4096));
            return block;
        }
        block = spare.back();
        spare.pop_back();
        return block;
    }
    void release(void *block) { spare.push_back(block); }
};

void upload(Pool &pool, void *to, char value, cudaStream_t stream) {
    char *block = (char *)pool.acquire();
    *block = value;
    OK(cudaMemcpyAsync(to, block, 1, cudaMemcpyHostToDevice, stream));
    pool.release(block); // expect: missing-sync
}
