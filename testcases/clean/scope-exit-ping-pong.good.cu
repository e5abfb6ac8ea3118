// Legal: swapped buffers released by a scope guard, with the status carried by a chain of tests
// lint-only
#include <cstdio>
#include <utility>

template <class F> struct Finally {
    F action;
    ~Finally() { action(); }
};
template <class F> Finally(F) -> Finally<F>;

__global__ void smooth(const float *from, float *to) { to[threadIdx.x] = 0.5f * (from[threadIdx.x] + from[threadIdx.x ^ 1]); }

static cudaError_t iterate(int passes, float *result) {
    float *front = nullptr, *back = nullptr;
    Finally cleanup{[&] {
        for (float *p : {front, back})
            if (cudaFree(p) != cudaSuccess) std::fputs("release failed\n", stderr);
    }};
    cudaError_t rc;
    if ((rc = cudaMalloc(&front, 64 * sizeof(float))) || (rc = cudaMalloc(&back, 64 * sizeof(float)))) return rc;
    rc = cudaMemset(front, 0, 64 * sizeof(float));
    for (int p = 0; p < passes && !rc; ++p, std::swap(front, back)) {
        smooth<<<1, 64>>>(front, back);
        rc = cudaGetLastError();
    }
    return rc ? rc : cudaMemcpy(result, front, sizeof *result, cudaMemcpyDeviceToHost);
}

int main(int argc, char **) {
    float value = 1;
    return iterate(argc + 4, &value) != cudaSuccess || value != 0;
}
