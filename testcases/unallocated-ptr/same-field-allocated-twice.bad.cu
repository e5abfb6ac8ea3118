// Bug: a pasted line allocates one field twice and leaves its neighbour null.
// lint-only
#include <cuda_runtime.h>
#include <stdio.h>
#include <stdlib.h>

#define CHECK_CU(call)                                                                  \
  do {                                                                              \
    cudaError_t err_ = (call);                                                      \
    if (err_ != cudaSuccess) {                                                      \
      fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, cudaGetErrorString(err_)); \
      exit(EXIT_FAILURE);                                                           \
    }                                                                               \
  } while (0)

struct Velocity { float *u = nullptr, *v = nullptr, *w = nullptr; };

static void allocate(Velocity &f, size_t bytes) {
  CHECK_CU(cudaMalloc(&f.u, bytes));
  CHECK_CU(cudaMalloc(&f.v, bytes));  // allow: leak
  CHECK_CU(cudaMalloc(&f.v, bytes));
}

static void at_rest(const Velocity &f, size_t bytes) {
  CHECK_CU(cudaMemset(f.u, 0, bytes));
  CHECK_CU(cudaMemset(f.v, 0, bytes));
  CHECK_CU(cudaMemset(f.w, 0, bytes));  // expect: unallocated-ptr
}

int main(int argc, char **argv) {
  const size_t side = argc > 1 ? atoi(argv[1]) : 32;
  const size_t bytes = side * side * side * sizeof(float);
  Velocity field;
  allocate(field, bytes);
  at_rest(field, bytes);
  for (float *component : {field.u, field.v, field.w}) CHECK_CU(cudaFree(component));
  return 0;
}
