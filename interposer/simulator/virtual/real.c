/* Functions are looked up in their library and not with RTLD_NEXT, which misses a runtime that Python has loaded. The
 * real runtime never sees the failures that arise here, so the last of them is kept until the program asks. */
#include "interposer/simulator/virtual/real.h"

#include "interposer/common/guest.h"
#include "interposer/simulator/machine/runtime_version.h"

#include <dlfcn.h>
#include <string.h>

static _Thread_local cudaError_t last_error;

static cudaError_t missing(void) {
    return cudaErrorNotSupported;
}

void *real_function(void *_Atomic *cache, const char *name) {
    if (*cache)
        return *cache;
    KEEP_ERRNO;
    const char *runtime = machine_runtime_major() <= 12 ? "libcudart.so.12" : "libcudart.so.13";
    void *library = dlopen(strstr(name, "cuda") ? runtime : "libcuda.so.1", RTLD_LAZY);
    void *function = library ? dlsym(library, name) : NULL;
    return *cache = function ? function : (void *)missing;
}

cudaError_t real_runtime_enter(void) {
    int count;
    return REAL(cudaGetDeviceCount, &count);
}

cudaError_t real_runtime_leave(cudaError_t status) {
    if (status != cudaSuccess) {
        (void)REAL_AS(cudaGetLastError, "cudaGetLastError")(); /* so that an error found there later is a newer one */
        last_error = status;
    }
    return status;
}

cudaError_t real_driver_enter(void) {
    int count;
    return REAL(cuDeviceGetCount, &count);
}

EXPORT(cudaError_t, cudaPeekAtLastError, (void)) {
    cudaError_t newer = REAL_AS(cudaPeekAtLastError, "cudaPeekAtLastError")();
    return newer != cudaSuccess ? newer : last_error;
}

EXPORT(cudaError_t, cudaGetLastError, (void)) {
    cudaError_t newer = REAL_AS(cudaGetLastError, "cudaGetLastError")(), older = last_error;
    last_error = cudaSuccess;
    return newer != cudaSuccess ? newer : older;
}
