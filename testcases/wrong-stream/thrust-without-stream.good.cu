// The policy names the stream.
// lint-only
#include <thrust/execution_policy.h>
#include <thrust/sort.h>

void sort_keys(int *keys, int count, cudaStream_t stream) {
    if (cudaMemsetAsync(keys, 0, sizeof(int), stream)) return;
    thrust::sort(thrust::cuda::par.on(stream), keys, keys + count);
}
