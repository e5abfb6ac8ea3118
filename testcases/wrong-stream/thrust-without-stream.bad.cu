// Thrust's device policy means the default stream.
// lint-only
#include <thrust/execution_policy.h>
#include <thrust/sort.h>

void sort_keys(int *keys, int count, cudaStream_t stream) {
    if (cudaMemsetAsync(keys, 0, sizeof(int), stream)) return;
    thrust::sort(thrust::device, keys, keys + count); // expect: wrong-stream
}
