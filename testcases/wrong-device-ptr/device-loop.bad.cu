// A loop over all devices that does not select them.
// lint-only
#include <cstdio>
#include <cstdlib>
#include <cstring>

#define OK(call) do { if ((call) != cudaSuccess) abort(); } while (0)
#define LAUNCHED() OK(cudaGetLastError())

__global__ void scale(float *x, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) x[i] = 2;
}

void every_device_on_the_last(int count) {
  float *x[16];
  for (int d = 0; d < count; d++) { OK(cudaSetDevice(d)); OK(cudaMalloc(&x[d], 128)); }
  for (int d = 0; d < count; d++) {
    scale<<<1, 32>>>(x[d], 32);  // expect: wrong-device-ptr
    LAUNCHED();
  }
  for (int d = 0; d < count; d++) OK(cudaFree(x[d]));
}

int main() {
  int count;
  OK(cudaGetDeviceCount(&count));
  every_device_on_the_last(count);
}
