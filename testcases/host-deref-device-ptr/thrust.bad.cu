// Bugs that pass through Thrust.
// lint-only
#include <thrust/device_vector.h>
#include <thrust/execution_policy.h>
#include <thrust/host_vector.h>
#include <thrust/sort.h>
#include <vector>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#define OK(call) do { if ((call) != cudaSuccess) abort(); } while (0)
#define LAUNCHED() OK(cudaGetLastError())

__global__ void scale(float *x, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) x[i] *= 2;
}

float raw_pointer_read(int n) {
  thrust::device_vector<float> v(n);
  return thrust::raw_pointer_cast(v.data())[0];  // expect: host-deref-device-ptr
}

float address_of_element(thrust::device_vector<float> &v) {
  float *p = thrust::raw_pointer_cast(&v[0]);
  return *p;  // expect: host-deref-device-ptr
}

void host_vector_to_kernel(int n) {
  thrust::host_vector<float> v(n);
  scale<<<1, 32>>>(thrust::raw_pointer_cast(v.data()), n);  // expect: host-ptr-to-device
  LAUNCHED();
}

void sorted_on_host(int n) {
  float *d;
  OK(cudaMalloc(&d, n * sizeof *d));
  thrust::sort(d, d + n);  // expect: host-deref-device-ptr
  OK(cudaFree(d));
}

void sorted_on_device(std::vector<float> &v) {
  thrust::sort(thrust::device, v.data(), v.data() + v.size());  // expect: host-ptr-to-device
}

float *dangling(int n) { thrust::device_vector<float> v(n, 1.0f); return v.data().get(); }
void uses_dangling() {
  scale<<<1, 32>>>(dangling(32), 32);  // expect: use-after-free
  LAUNCHED();
}

void stale_after_resize() {
  thrust::device_vector<float> v(32);
  float *p = thrust::raw_pointer_cast(v.data());
  v.resize(4096);
  OK(cudaMemset(p, 0, 4));  // expect: use-after-free
}

void freed_by_hand(const thrust::host_vector<float> &h) {
  thrust::device_vector<float> v = h;
  OK(cudaFree(thrust::raw_pointer_cast(v.data())));  // allow: mismatched-free
}  // expect: double-free

void too_many_bytes(const float *h, int n) {
  thrust::device_vector<float> v(n);
  OK(cudaMemcpy(v.data().get(), h, n * sizeof(double), cudaMemcpyHostToDevice));  // expect: copy-out-of-bounds // allow: suspicious-size
}

void device_malloc_freed(int n) {
  thrust::device_ptr<float> p = thrust::device_pointer_cast((float *)malloc(n * 4));
  thrust::fill(p, p + n, 0.0f);  // expect: host-ptr-to-device
}
