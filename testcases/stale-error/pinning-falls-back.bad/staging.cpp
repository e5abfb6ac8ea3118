#include "staging.h"
#include "check.h"

Staging staging_create(size_t count) {
  void *block = nullptr;
  if (cudaMallocHost(&block, count * sizeof(float)) == cudaSuccess) return {static_cast<float *>(block), true};
  fprintf(stderr, "no pinned memory; transfers will be slower\n");
  block = malloc(count * sizeof(float));
  if (!block) abort();
  return {static_cast<float *>(block), false};
}

void staging_destroy(Staging staging) {
  if (staging.pinned)
    must(cudaFreeHost(staging.data));
  else
    free(staging.data);
}
