// Fixed: cuRAND output in device memory is summed with a standard algorithm.
// link: -lcurand
// lint-only
#include <curand.h>
#include <numeric>
#include <vector>
#include <cuda_runtime.h>
#include <stdio.h>
#include <stdlib.h>

template <typename Status> void require_zero(Status status, const char *text) {
  if (status) {
    fprintf(stderr, "%s returned %d\n", text, static_cast<int>(status));
    abort();
  }
}
#define CALL(expr) require_zero((expr), #expr)

int main(int argc, char **argv) {
  const size_t draws = argc > 1 ? atol(argv[1]) : 4096;
  curandGenerator_t rng;
  CALL(curandCreateGenerator(&rng, CURAND_RNG_PSEUDO_PHILOX4_32_10));
  CALL(curandSetPseudoRandomGeneratorSeed(rng, 42));

  float *samples;
  CALL(cudaMalloc(&samples, draws * sizeof *samples));
  CALL(curandGenerateUniform(rng, samples, draws));
  CALL(cudaDeviceSynchronize());

  std::vector<float> local(draws);
  CALL(cudaMemcpy(local.data(), samples, draws * sizeof *samples, cudaMemcpyDeviceToHost));
  double sum = std::accumulate(local.begin(), local.end(), 0.0);
  printf("mean %.3f\n", sum / draws);
  CALL(cudaFree(samples));
  CALL(curandDestroyGenerator(rng));
  return 0;
}
