// Fixed: an upload starts past the halo but keeps the padded length.
// lint-only
#include <cuda_runtime.h>
#include <stdio.h>
#include <stdlib.h>

static inline void report_at(cudaError_t code, int line, bool fatal = true) {
  if (code == cudaSuccess) return;
  fprintf(stderr, "line %d: %s\n", line, cudaGetErrorName(code));
  if (fatal) exit(code);
}
#define ERRCHK(ans) report_at((ans), __LINE__)

static const int HALO = 2;

static double *upload_padded(const double *padded, int cells) {
  const size_t total = (cells + 2 * HALO) * sizeof(double);
  double *field;
  ERRCHK(cudaMalloc((void **)&field, total));
  ERRCHK(cudaMemset(field, 0, total));
  ERRCHK(cudaMemcpy(field + HALO, padded + HALO, cells * sizeof(double), cudaMemcpyHostToDevice));
  return field;
}

int main(int argc, char **argv) {
  int cells = argc > 1 ? atoi(argv[1]) : 200;
  double *initial = (double *)calloc(cells + 2 * HALO, sizeof(double));
  if (!initial) return 1;
  double *field = upload_padded(initial, cells);
  ERRCHK(cudaFree(field));
  free(initial);
  return 0;
}
