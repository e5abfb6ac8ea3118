// Corrected form of: the project's check macro only asserts, so release builds drop the status
// lint-only
#include <cassert>
#include <cstdlib>
#include <string>
#include <vector>

#define VERIFY(call) { cudaError_t rc = (call); assert(rc == cudaSuccess); if (rc) std::abort(); }

class Vocabulary {
public:
    bool load(const std::vector<int> &ids) {
        if (cudaMalloc(&ids_, ids.size() * sizeof(int)) != cudaSuccess) return false;
        VERIFY(cudaMemcpy(ids_, ids.data(), ids.size() * sizeof(int), cudaMemcpyHostToDevice));
        return true;
    }
    bool unload() { return cudaFree(ids_) == cudaSuccess; }

private:
    int *ids_ = nullptr;
};

int main(int argc, char **argv) {
    Vocabulary words;
    if (!words.load(std::vector<int>(argc > 1 ? std::stoi(argv[1]) : 3200, 7))) return 1;
    return words.unload() ? 0 : 1;
}
