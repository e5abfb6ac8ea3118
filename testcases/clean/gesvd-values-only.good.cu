// With jobu = jobvt = 'N' no singular vectors are computed, so their arrays may be dummies.
// link: -lcusolver
// lint-only
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <cusolverDn.h>

#define CHECK(call) do { int s_ = (int)(call); if (s_) { fprintf(stderr, "line %d: status %d\n", __LINE__, s_); exit(2); } } while (0)

int main() {
    const float matrix[4] = {3, 0, 0, 2};
    float *a, *s, *work, unused, largest;
    int *info, size;
    cusolverDnHandle_t solver;
    CHECK(cusolverDnCreate(&solver));
    CHECK(cusolverDnSgesvd_bufferSize(solver, 2, 2, &size));
    CHECK(cudaMalloc(&a, sizeof matrix));
    CHECK(cudaMalloc(&s, 2 * sizeof(float)));
    CHECK(cudaMalloc(&work, size * sizeof(float)));
    CHECK(cudaMalloc(&info, sizeof(int)));
    CHECK(cudaMemcpy(a, matrix, sizeof matrix, cudaMemcpyHostToDevice));
    CHECK(cusolverDnSgesvd(solver, 'N', 'N', 2, 2, a, 2, s, &unused, 2, &unused, 2, work, size, nullptr, info));
    CHECK(cudaMemcpy(&largest, s, sizeof largest, cudaMemcpyDeviceToHost));
    CHECK(cudaFree(a));
    CHECK(cudaFree(s));
    CHECK(cudaFree(work));
    CHECK(cudaFree(info));
    CHECK(cusolverDnDestroy(solver));
    return largest > 2.9f ? 0 : 1;
}
