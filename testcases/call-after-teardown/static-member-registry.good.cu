// Corrected form of: a static data member releases cached buffers after the runtime unloads (after https://github.com/tensorlayer/HyperPose/pull/239)
// lint-only
#include <map>
#include <string>
#include <cstdio>
#include <cstdlib>

inline void fatal_if(cudaError_t code) {
    if (code != cudaSuccess) {
        std::fprintf(stderr, "fatal: %s\n", cudaGetErrorString(code));
        std::abort();
    }
}

class Registry {
    std::map<std::string, void *> buffers_;

public:
    static Registry shared;
    void *named(const std::string &name, size_t bytes) {
        void *&slot = buffers_[name];
        if (!slot) fatal_if(cudaMalloc(&slot, bytes));
        return slot;
    }
    void clear() {
        for (auto &entry : buffers_) fatal_if(cudaFree(entry.second));
        buffers_.clear();
    }
};
Registry Registry::shared;

int main() {
    fatal_if(cudaMemset(Registry::shared.named("peaks", 2048), 0, 2048));
    fatal_if(cudaDeviceSynchronize());
    Registry::shared.clear();
}
