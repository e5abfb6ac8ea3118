// Corrected form of: a timing helper creates two events on each call and destroys neither (after https://github.com/tromp/cuckoo/issues/69)
// lint-only
#include <cstdio>
#include <cstdlib>

inline void sure(cudaError_t code) {
    if (code != cudaSuccess) {
        std::fprintf(stderr, "fatal: %s\n", cudaGetErrorString(code));
        std::abort();
    }
}

__global__ void trim(unsigned *alive, int round) { alive[threadIdx.x] >>= round & 1; }

template <class Work> float milliseconds(Work &&work) {
    cudaEvent_t begin, end;
    sure(cudaEventCreate(&begin));
    sure(cudaEventCreate(&end));
    sure(cudaEventRecord(begin));
    work();
    sure(cudaGetLastError());
    sure(cudaEventRecord(end));
    sure(cudaEventSynchronize(end));
    float ms;
    sure(cudaEventElapsedTime(&ms, begin, end));
    for (cudaEvent_t e : {begin, end}) sure(cudaEventDestroy(e));
    return ms;
}

int main(int argc, char **argv) {
    const int rounds = argc > 1 ? std::atoi(argv[1]) : 8;
    unsigned *alive;
    sure(cudaMalloc(&alive, 128 * sizeof(unsigned)));
    sure(cudaMemset(alive, 0xff, 128 * sizeof(unsigned)));
    for (int r = 0; r < rounds; ++r) std::printf("%.3f\n", milliseconds([&] { trim<<<1, 128>>>(alive, r); }));
    sure(cudaFree(alive));
}
