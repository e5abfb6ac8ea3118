// Corrected form of: a move constructor leaves the source owning the buffer
// lint-only
#include <utility>
#include <vector>
#include <cstdio>
#include <cstdlib>

inline void insist(cudaError_t code) {
    if (code != cudaSuccess) {
        std::fprintf(stderr, "fatal: %s\n", cudaGetErrorString(code));
        std::abort();
    }
}

struct Shard {
    int *keys = nullptr;
    explicit Shard(size_t n) { insist(cudaMalloc(&keys, n * sizeof(int))); }
    Shard(Shard &&other) noexcept : keys(std::exchange(other.keys, nullptr)) {}
    ~Shard() {
        if (keys) insist(cudaFree(keys));
    }
};

int main() {
    std::vector<Shard> table;
    table.reserve(3);
    for (size_t n : {100, 200, 400}) {
        Shard shard(n);
        insist(cudaMemset(shard.keys, 0xff, n * sizeof(int)));
        table.push_back(std::move(shard));
    }
    std::printf("%zu shards\n", table.size());
}
