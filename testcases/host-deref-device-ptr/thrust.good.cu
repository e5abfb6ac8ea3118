// Correct uses of Thrust.
// lint-only
#include <thrust/device_vector.h>
#include <thrust/execution_policy.h>
#include <thrust/host_vector.h>
#include <thrust/iterator/counting_iterator.h>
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

float wrapped(int n, cudaStream_t stream) {
  float *d;
  OK(cudaMalloc(&d, n * sizeof *d));
  thrust::device_ptr<float> p(d);
  thrust::sort(p, p + n);
  thrust::sort(thrust::device, d, d + n);
  thrust::sort(thrust::cuda::par.on(stream), d, d + n);
  std::vector<float> h(n);
  thrust::copy(p, p + n, h.data());
  thrust::copy(h.begin(), h.end(), p);
  thrust::sort(thrust::host, h.data(), h.data() + n);
  thrust::device_vector<float> copy(p, p + n);
  float first = p[0] + *p + copy[1] + copy.back();
  p[1] = first;
  OK(cudaFree(p.get()));
  return first;
}

void resized_and_swapped(int n) {
  thrust::device_vector<float> a, b(n);
  a.resize(n);
  a.swap(b);
  a = b;
  thrust::host_vector<float> h = a;
  h[0] = 1;
  a = h;
  a.push_back(2);
  scale<<<1, 32>>>(thrust::raw_pointer_cast(a.data()), a.size());
  LAUNCHED();
  thrust::device_vector<float> c;
  c.assign(32, 1.0f);
  scale<<<1, 32>>>(c.data().get(), 32);
  LAUNCHED();
}

float managed_after_algorithm(int n) {
  float *x;
  OK(cudaMallocManaged(&x, n * sizeof *x));
  scale<<<1, 32>>>(x, n);
  LAUNCHED();
  thrust::for_each(thrust::device, thrust::counting_iterator<int>(0), thrust::counting_iterator<int>(n),
                   [=] __device__(int i) { x[i] = i; });
  float first = x[0];
  OK(cudaFree(x));
  return first;
}
