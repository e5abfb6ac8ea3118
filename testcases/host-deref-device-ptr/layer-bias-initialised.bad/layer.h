#ifndef LAYER_H
#define LAYER_H
#ifdef __cplusplus
extern "C" {
#endif
typedef struct { int outputs; float *bias, *bias_gpu; } layer;
float *gpu_array(int count);
void gpu_push(float *to, const float *from, int count);
void gpu_release(float *array);
#ifdef __cplusplus
}
#endif
#endif
