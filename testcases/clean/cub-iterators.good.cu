// CUB takes iterators, which live on the host's stack, where it takes device pointers.
// lint-only
#include <cub/device/device_reduce.cuh>
#include <thrust/iterator/counting_iterator.h>

cudaError_t sum_of_indices(void *storage, size_t bytes, int *total, int count) {
    thrust::counting_iterator<int> indices(0);
    return cub::DeviceReduce::Sum(storage, bytes, indices, total, count);
}
