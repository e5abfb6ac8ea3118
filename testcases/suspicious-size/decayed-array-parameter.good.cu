// Fixed: sizeof of an array parameter uploads only a pointer's worth of a key.
// lint-only
#include <stdint.h>
#include <cuda_runtime.h>
#include <stdio.h>
#include <stdlib.h>

#define CU_RUN(call)                                                                  \
  do {                                                                              \
    cudaError_t err_ = (call);                                                      \
    if (err_ != cudaSuccess) {                                                      \
      fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, cudaGetErrorString(err_)); \
      exit(EXIT_FAILURE);                                                           \
    }                                                                               \
  } while (0)

#define KEY_WORDS 44

static void upload_schedule(uint32_t *to, const uint32_t schedule[KEY_WORDS]) {
  CU_RUN(cudaMemcpy(to, schedule, KEY_WORDS * sizeof(schedule[0]), cudaMemcpyHostToDevice));
}

int main(void) {
  uint32_t schedule[KEY_WORDS], echo[KEY_WORDS], *resident;
  for (int i = 0; i < KEY_WORDS; ++i) schedule[i] = 0x9e3779b9u * (i + 1);
  CU_RUN(cudaMalloc((void **)&resident, sizeof(schedule)));
  upload_schedule(resident, schedule);
  CU_RUN(cudaMemcpy(echo, resident, sizeof(echo), cudaMemcpyDeviceToHost));
  CU_RUN(cudaFree(resident));
  return echo[KEY_WORDS - 1] != schedule[KEY_WORDS - 1];
}
