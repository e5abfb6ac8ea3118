// Bug: a tile edge that suited two dimensions gives 4096 threads in three.
// lint-only
#include <stdexcept>
#include <cuda_runtime.h>
#include <stdio.h>
#include <stdlib.h>

inline void raise_on(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

template <int Rank> struct Tiling {
  static constexpr unsigned edge = 16;
  static dim3 block() { return dim3(edge, Rank > 1 ? edge : 1, Rank > 2 ? edge : 1); }
  static dim3 grid(unsigned side) {
    const unsigned tiles = (side + edge - 1) / edge;
    return dim3(tiles, Rank > 1 ? tiles : 1, Rank > 2 ? tiles : 1);
  }
};

__global__ void set_density(float *cells, unsigned side, float value) {
  const unsigned x = blockIdx.x * blockDim.x + threadIdx.x;
  const unsigned y = blockIdx.y * blockDim.y + threadIdx.y;
  const unsigned z = blockIdx.z * blockDim.z + threadIdx.z;
  if (x < side && y < side && z < side) cells[(z * side + y) * side + x] = value;
}

template <int Rank> void initialise(float *cells, unsigned side) {
  set_density<<<Tiling<Rank>::grid(side), Tiling<Rank>::block()>>>(cells, side, 1.0f);  // expect: invalid-launch-config
  raise_on(cudaGetLastError());
}

int main() {
  const unsigned side = 40;
  float *cells;
  raise_on(cudaMalloc(&cells, sizeof(float) * side * side * side));
  initialise<2>(cells, side);
  initialise<3>(cells, side);
  raise_on(cudaDeviceSynchronize());
  raise_on(cudaFree(cells));
  return 0;
}
