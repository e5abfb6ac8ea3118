// Corrected form of: a C file hands fwrite the device copy of the weights
#include <stddef.h>
#ifdef __cplusplus
extern "C" {
#endif
typedef struct { size_t count; float *weights, *weights_gpu; } layer;
void layer_init(layer *l, size_t count);
void layer_pull(layer *l);
void layer_drop(layer *l);
#ifdef __cplusplus
}
#endif
