// Bug: C code initialises a layer's device array instead of its host mirror.
// lint-only
#include <stdlib.h>
#include "layer.h"

static layer make_layer(int outputs) {
  layer l = {0};
  l.outputs = outputs;
  l.bias = calloc(outputs, sizeof(float));
  l.bias_gpu = gpu_array(outputs);
  return l;
}

int main(int argc, char **argv) {
  layer l = make_layer(argc > 1 ? atoi(argv[1]) : 10);
  for (int i = 0; i < l.outputs; ++i) l.bias_gpu[i] = 0.1f;  // expect: host-deref-device-ptr
  gpu_push(l.bias_gpu, l.bias, l.outputs);
  gpu_release(l.bias_gpu);
  free(l.bias);
  return 0;
}
