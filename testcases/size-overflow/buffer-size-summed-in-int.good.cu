// lint-only
// Sizes one gradient buffer for a list of tables. Needs 2.5 GB on the device.
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <vector>
#include <cuda_runtime.h>

#define CHECK(call) do { cudaError_t e_ = (call); if (e_ != cudaSuccess) { \
    fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, cudaGetErrorString(e_)); exit(2); } } while (0)

struct Table { int hotness, width; };

class GradientStore {
public:
    void init(const std::vector<Table> &tables, int batch);
    void destroy() { CHECK(cudaFree(data_)); }
    int8_t *data_ = nullptr;
    size_t count_ = 0;
};

void GradientStore::init(const std::vector<Table> &tables, int batch) {
    int64_t count = 0;
    for (const Table &t : tables) count += static_cast<int64_t>(t.hotness) * t.width;
    count *= batch;
    count_ = count;
    CHECK(cudaMalloc(&data_, count_ * sizeof(int8_t)));
}

#ifndef NO_MAIN
int main(int argc, char **argv) {
    int batch = argc > 1 ? atoi(argv[1]) : 65536;
    GradientStore store;
    store.init({{100, 128}, {200, 128}}, batch);
    CHECK(cudaMemset(store.data_ + store.count_ - 1, 7, 1));
    int8_t got = 0;
    CHECK(cudaMemcpy(&got, store.data_ + store.count_ - 1, 1, cudaMemcpyDeviceToHost));
    store.destroy();
    return got == 7 && store.count_ == size_t{38400} * batch ? 0 : 1;
}
#endif
