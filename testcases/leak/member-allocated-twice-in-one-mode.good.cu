// lint-only
// A matcher, made anew for each image, with a long set-up method.
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <vector>
#include <cuda_runtime.h>

#define CHECK(call) do { cudaError_t e_ = (call); if (e_ != cudaSuccess) { \
    fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, cudaGetErrorString(e_)); exit(2); } } while (0)

struct Options { bool coarse_to_fine; int width, height; };

class DepthMatcher {
public:
    explicit DepthMatcher(Options o) : options_(o) {}
    ~DepthMatcher();
    void prepare();
    float first_prior() const;
private:
    Options options_;
    float *costs_ = nullptr, *priors_ = nullptr;
};

void DepthMatcher::prepare() {
    size_t bytes = sizeof(float) * options_.width * options_.height;
    CHECK(cudaMalloc(&costs_, bytes));
    CHECK(cudaMalloc(&priors_, bytes));
    CHECK(cudaMemset(costs_, 0, bytes));
    if (options_.coarse_to_fine) {
        std::vector<float> coarse(bytes / sizeof(float), 0.25f);
        CHECK(cudaMemcpy(priors_, coarse.data(), bytes, cudaMemcpyHostToDevice));
    }
}

float DepthMatcher::first_prior() const {
    float v = 0;
    CHECK(cudaMemcpy(&v, priors_, sizeof v, cudaMemcpyDeviceToHost));
    return v;
}

DepthMatcher::~DepthMatcher() {
    CHECK(cudaFree(costs_));
    CHECK(cudaFree(priors_));
}

#ifndef NO_MAIN
int main() {
    int wrong = 0;
    for (int image = 0; image < 5; ++image) {
        DepthMatcher matcher({true, 320, 240});
        matcher.prepare();
        wrong += matcher.first_prior() != 0.25f;
    }
    return wrong ? 1 : 0;
}
#endif
