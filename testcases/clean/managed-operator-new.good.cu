// Legal: a class allocates itself in managed memory, so new, delete and reference parameters are right
// lint-only
#include <cstdio>
#include <cstdlib>

inline void valid(cudaError_t code) {
    if (code != cudaSuccess) {
        std::fprintf(stderr, "fatal: %s\n", cudaGetErrorString(code));
        std::abort();
    }
}

struct Unified {
    static void *operator new(size_t bytes) {
        void *p;
        valid(cudaMallocManaged(&p, bytes));
        return p;
    }
    static void operator delete(void *p) { valid(cudaFree(p)); }
};

struct Tally : Unified {
    int votes[8] = {};
};

__global__ void vote(Tally &tally) { atomicAdd(&tally.votes[threadIdx.x % 8], 1); }

int main() {
    Tally *tally = new Tally;
    vote<<<1, 64>>>(*tally);
    valid(cudaGetLastError());
    valid(cudaStreamSynchronize(0));
    const int first = tally->votes[0];
    delete tally;
    return first != 8;
}
