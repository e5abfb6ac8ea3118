// Bug: a derived potential never frees the parameters it uploads (after https://github.com/proteneer/timemachine/issues/122)
// lint-only
#include <memory>
#include <vector>
#include <cstdio>
#include <cstdlib>

inline void gpu_ok(cudaError_t code) {
    if (code != cudaSuccess) {
        std::fprintf(stderr, "fatal: %s\n", cudaGetErrorString(code));
        std::abort();
    }
}

struct Potential {
    virtual ~Potential() = default;
    virtual int terms() const = 0;
};

class Bonds final : public Potential {
    double *stiffness_;
    int count_;

public:
    explicit Bonds(const std::vector<double> &k) : count_(k.size()) {
        gpu_ok(cudaMalloc(&stiffness_, k.size() * sizeof(k[0])));  // expect: leak
        gpu_ok(cudaMemcpy(stiffness_, &k[0], k.size() * sizeof(k[0]), cudaMemcpyHostToDevice));
    }
    int terms() const override { return count_; }
};

int main() {
    int total = 0;
    for (int window = 1; window <= 4; ++window) {
        std::unique_ptr<Potential> u = std::make_unique<Bonds>(std::vector<double>(30, 0.25 * window));
        total += u->terms();
    }
    return total != 120;
}
