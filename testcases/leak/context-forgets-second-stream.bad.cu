// Bug: a driver-API context wrapper destroys only one of its two streams. After https://github.com/Theano/libgpuarray/pull/186
// link: -lcuda
// lint-only
#include <cuda.h>
#include <cuda_runtime.h>
#include <stdio.h>
#include <stdlib.h>

template <typename Status> void require_zero(Status status, const char *text) {
  if (status) {
    fprintf(stderr, "%s returned %d\n", text, static_cast<int>(status));
    abort();
  }
}
#define DRV(expr) require_zero((expr), #expr)

typedef struct { CUstream compute, transfer; } queue_pair;

static queue_pair *queues_new(void) {
  queue_pair *q = (queue_pair *)malloc(sizeof *q);
  if (!q) abort();
  DRV(cuStreamCreate(&q->compute, CU_STREAM_NON_BLOCKING));
  DRV(cuStreamCreate(&q->transfer, CU_STREAM_NON_BLOCKING));  // expect: leak
  return q;
}

static void queues_delete(queue_pair *q) {
  DRV(cuStreamDestroy(q->compute));
  free(q);
}

int main(void) {
  CUdevice device;
  CUcontext context;
  DRV(cuInit(0));
  DRV(cuDeviceGet(&device, 0));
  DRV(cuDevicePrimaryCtxRetain(&context, device));
  DRV(cuCtxSetCurrent(context));
  for (int job = 0; job < 8; ++job) {
    queue_pair *q = queues_new();
    DRV(cuStreamSynchronize(q->transfer));
    queues_delete(q);
  }
  DRV(cuDevicePrimaryCtxRelease(device));
  return 0;
}
