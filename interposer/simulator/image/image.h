/* A program's device code: a cubin, PTX, or a fat binary with several of each. PTX is what runs. A cubin tells how many
 * registers a kernel takes, and stands in for PTX where there is none. */
#ifndef INTERPOSER_SIMULATOR_IMAGE_IMAGE_H
#define INTERPOSER_SIMULATOR_IMAGE_IMAGE_H

#include "interposer/simulator/machine/list.h"

typedef struct {
    char *bytes; /* owned; NULL if there is none */
    size_t size;
    int architecture; /* 90 for sm_90 */
} Cubin;

typedef struct {
    Cubin cubin;
    List texts;                  /* of PTX, owned: one, or one for each file that was linked */
    const char *missing_library; /* without which some could not be unpacked */
} Image;

typedef struct {
    size_t offset, size;
} KernelParameter;

typedef struct {
    KernelParameter *parameters; /* owned */
    size_t parameter_count;
    size_t static_shared_bytes;
    int max_threads;  /* from __launch_bounds__, or 0 */
    int registers;    /* 0 when unknown */
    int architecture; /* that it was compiled for */
} KernelFacts;

/* Takes what nvcc registers or a program gives to cuModuleLoadData. Returns false if that cannot be read. */
bool image_open(Image *image, const void *data);
void image_close(Image *image);

size_t cubin_size(const void *start);
int cubin_architecture(const Cubin *cubin);
bool cubin_kernel(const Cubin *cubin, const char *name, KernelFacts *facts);
/* Returns the variable's size, or 0 if there is none. Writes its first value to a zeroed `value` of `capacity` bytes.
 */
size_t cubin_variable(const Cubin *cubin, const char *name, void *value, size_t capacity);

#endif
