// Thrust's algorithms, with the paths that CUB takes on the simulated card, and a function from another file.
#include <thrust/device_vector.h>
#include <thrust/scan.h>
#include <thrust/sequence.h>
#include <thrust/sort.h>

extern __device__ int modulus;
__device__ int scramble(int value);

struct Scramble {
    __device__ int operator()(int value) const { return scramble(value) % modulus; }
};

int main() {
    const int count = 50021;
    thrust::device_vector<int> values(count);
    thrust::sequence(values.begin(), values.end());
    thrust::transform(values.begin(), values.end(), values.begin(), Scramble());
    thrust::sort(values.begin(), values.end());
    thrust::inclusive_scan(values.begin(), values.end(), values.begin());
    printf("%d %d\n", (int)values[1000], (int)values.back());
}
