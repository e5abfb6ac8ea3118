// Bug: setup allocates into a local that shadows the member
// lint-only
#include <vector>
#include <stdexcept>

inline void require(cudaError_t result) {
    if (result) throw std::runtime_error(cudaGetErrorName(result));
}

class Histogram {
    unsigned *bins = nullptr;
    int size;

public:
    explicit Histogram(int n) : size(n) {}
    Histogram(const Histogram &) = delete;
    void setup() {
        unsigned *bins;
        require(cudaMalloc(&bins, size * sizeof(unsigned)));  // allow: leak
        require(cudaMemset(bins, 0, size * sizeof(unsigned)));
    }
    std::vector<unsigned> counts() const {
        std::vector<unsigned> out(size);
        require(cudaMemcpy(out.data(), bins, size * sizeof(unsigned), cudaMemcpyDeviceToHost));  // expect: unallocated-ptr
        return out;
    }
    void close() { require(cudaFree(bins)); }
};

int main() {
    Histogram luma(256);
    luma.setup();
    const unsigned black = luma.counts().front();
    luma.close();
    return black;
}
