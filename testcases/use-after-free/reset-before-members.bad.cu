// Bug: a destructor resets the device before its members release their memory (after https://github.com/chrxh/alien/issues/101)
// lint-only
#include <memory>
#include <cstdio>
#include <cstdlib>

inline void demand(cudaError_t code) {
    if (code != cudaSuccess) {
        std::fprintf(stderr, "fatal: %s\n", cudaGetErrorString(code));
        std::abort();
    }
}

struct Editor {
    float2 *cursor;
    Editor() { demand(cudaMalloc(&cursor, sizeof(float2))); }
    void home() { demand(cudaMemset(cursor, 0, sizeof(float2))); }
    ~Editor() {
        float2 last;
        demand(cudaMemcpy(&last, cursor, sizeof last, cudaMemcpyDeviceToHost));  // expect: use-after-free
        std::printf("cursor left at %g,%g\n", last.x, last.y);
        demand(cudaFree(cursor));  // allow: double-free, use-after-free
    }
};

class World {
    std::unique_ptr<Editor> editor_ = std::make_unique<Editor>();

public:
    void start() { editor_->home(); }
    ~World() {
        demand(cudaDeviceReset());
    }
};

int main() {
    World world;
    world.start();
}
