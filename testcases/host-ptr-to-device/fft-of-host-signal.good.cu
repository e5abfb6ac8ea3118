// Fixed: cuFFT is given the host copy of a signal that was just uploaded.
// link: -lcufft
// lint-only
#include <cufft.h>
#include <complex>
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
#define OK(expr) require_zero((expr), #expr)

static void spectrum(std::vector<std::complex<float>> &signal) {
  const size_t bytes = signal.size() * sizeof(cufftComplex);
  auto *samples = reinterpret_cast<cufftComplex *>(signal.data());
  cufftComplex *work = nullptr;
  OK(cudaMalloc(&work, bytes));
  OK(cudaMemcpy(work, samples, bytes, cudaMemcpyHostToDevice));
  cufftHandle plan;
  OK(cufftPlan1d(&plan, static_cast<int>(signal.size()), CUFFT_C2C, 1));
  OK(cufftExecC2C(plan, work, work, CUFFT_FORWARD));
  OK(cudaMemcpy(samples, work, bytes, cudaMemcpyDeviceToHost));
  OK(cufftDestroy(plan));
  OK(cudaFree(work));
}

int main() {
  std::vector<std::complex<float>> signal(256, 1.0f);
  spectrum(signal);
  printf("DC %.0f\n", signal[0].real());
  return 0;
}
