/* CUDA's own numbers, as they show in a program's code. */
#ifndef ANALYZER_IR_CUDA_H
#define ANALYZER_IR_CUDA_H

#include "rules/launch_limits.h"

enum { AXES = 3, AXIS_BYTES = 4 };                                   /* of a dim3 */
enum { KIND_TO_DEVICE = 1, KIND_FROM_DEVICE = 2, KIND_DEFAULT = 4 }; /* the bits of a cudaMemcpyKind */
enum { HOST_MAPPED = 2 };                                            /* a flag of cudaHostAlloc and cudaHostRegister */

#endif
