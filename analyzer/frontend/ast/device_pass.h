/* nvcc reads a file once for the device, with __CUDA_ARCH__ defined, and once for the host, ignoring the bodies of
 * kernels. clang reads it once and checks everything, so it must also see what is declared for the device alone. */
#ifndef ANALYZER_FRONTEND_AST_DEVICE_PASS_H
#define ANALYZER_FRONTEND_AST_DEVICE_PASS_H

#include <stdbool.h>
#include <stddef.h>

/* The flag that defines the name which the changed text uses. */
extern const char DEVICE_PASS_FLAG[];

/* Turns on each branch of an `#ifdef __CUDA_ARCH__` that defines a macro as __device__, which then stands for both
 * sides, and each that declares __device__ functions and has no alternative. No byte moves. Returns whether the text
 * changed. */
bool device_pass_mend(char *text, size_t size);

#endif
