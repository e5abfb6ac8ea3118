// Fixed: a proxy thread creates its stream on GPU 0 while its rank uses another. After https://github.com/microsoft/mscclpp/pull/757
// gpus: 2
// lint-only
#include <pthread.h>
#include <cuda_runtime.h>
#include <stdio.h>
#include <stdlib.h>

static inline void report_at(cudaError_t code, int line, bool fatal = true) {
  if (code == cudaSuccess) return;
  fprintf(stderr, "line %d: %s\n", line, cudaGetErrorName(code));
  if (fatal) exit(code);
}
#define PROXY_CHECK(ans) report_at((ans), __LINE__)

struct proxy_args { int device; char *fifo; };

static void *proxy_main(void *opaque) {
  struct proxy_args *args = (struct proxy_args *)opaque;
  cudaStream_t stream;
  PROXY_CHECK(cudaSetDevice(args->device));
  PROXY_CHECK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  PROXY_CHECK(cudaMemsetAsync(args->fifo, 0, 4096, stream));
  PROXY_CHECK(cudaStreamSynchronize(stream));
  PROXY_CHECK(cudaStreamDestroy(stream));
  return NULL;
}

int main(void) {
  struct proxy_args args = {1, NULL};
  pthread_t proxy;
  PROXY_CHECK(cudaSetDevice(args.device));
  PROXY_CHECK(cudaMalloc((void **)&args.fifo, 4096));
  if (pthread_create(&proxy, NULL, proxy_main, &args) != 0) abort();
  pthread_join(proxy, NULL);
  PROXY_CHECK(cudaFree(args.fifo));
  return 0;
}
