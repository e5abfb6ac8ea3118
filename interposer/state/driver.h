/* The few questions that cudaguard asks the driver. None of them touches a runtime's last error or needs the GPU. Where
 * the driver lacks a function, the answer is "unknown". */
#ifndef INTERPOSER_STATE_DRIVER_H
#define INTERPOSER_STATE_DRIVER_H

#include "rules/api.h"

typedef struct {
    int (*pointer_attribute)(void *value, int attribute, uintptr_t address);
    int (*address_range)(uintptr_t *start, size_t *size, uintptr_t address);
    int (*current_device)(int *device);
    int (*current_context)(uintptr_t *context);
    int (*primary_state)(int device, unsigned *flags, int *active);
    int (*name[2])(const char **name, uintptr_t kernel);
    int (*parameter[2])(uintptr_t kernel, size_t index, size_t *offset, size_t *size);
    int (*function_attribute)(int *value, int attribute, uintptr_t function);
    int (*kernel_attribute)(int *value, int attribute, uintptr_t kernel, int device);
} Driver;

/* `find` gives a driver function by name, or NULL. */
void driver_find(Driver *found, void *(*find)(const char *name));
void driver_connect(const Driver *found);

bool driver_knows_address(uintptr_t address);
MemorySpace driver_memory_space(uintptr_t address);
/* From the address to the end of its allocation, or 0. */
size_t driver_bytes_from(uintptr_t address);
/* Of the calling thread's context, or -1. */
int driver_current_device(void);
uintptr_t driver_current_context(void);
bool driver_primary_context_is_active(int device);

typedef enum { DRIVER_YES, DRIVER_NO, DRIVER_CANNOT_SAY } DriverAnswer;

/* A kernel is a CUfunction or a CUkernel. */
const char *driver_kernel_name(uintptr_t kernel);
DriverAnswer driver_kernel_parameter(uintptr_t kernel, size_t index, size_t *offset, size_t *size);
/* `attribute` is a CUfunction_attribute. Returns -1 if it is unknown. */
int driver_kernel_attribute(uintptr_t kernel, int attribute);

#endif
