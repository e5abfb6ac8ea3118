/* The real runtime and driver, and the rows that put a function of this library in front of theirs. */
#ifndef INTERPOSER_SIMULATOR_VIRTUAL_REAL_H
#define INTERPOSER_SIMULATOR_VIRTUAL_REAL_H

#include "interposer/common/export.h"
#include "interposer/simulator/machine/machine.h"

#include <cuda.h>

/* For a function that the installed CUDA lacks, gives one that fails. */
void *real_function(void *_Atomic *cache, const char *name);

#define REAL_AS(prototype, symbol)                                                                                     \
    __extension__({                                                                                                    \
        static void *_Atomic cache;                                                                                    \
        (__typeof__(&prototype))real_function(&cache, symbol);                                                         \
    })
/* Calls a function that the toolkit's headers declare. Both APIs share statuses by number. */
#define REAL(name, ...) ((cudaError_t)REAL_AS(name, #name)(__VA_ARGS__))

/* Starts the runtime, or gives the reason why it cannot work in this process. */
cudaError_t real_runtime_enter(void);
/* Makes a failure the thread's last error. */
cudaError_t real_runtime_leave(cudaError_t status);
cudaError_t real_driver_enter(void);

static inline cudaError_t real_driver_leave(cudaError_t status) {
    return status;
}

/* `work` may call `real`, the function of the same name. */
#define WRAP(api, symbol, identifier, parameters, work)                                                                \
    EXPORT_AS(symbol, cudaError_t, identifier, parameters) {                                                           \
        IGNORED __auto_type real = REAL_AS(identifier, symbol);                                                        \
        cudaError_t entry_status = real_##api##_enter();                                                               \
        return real_##api##_leave(entry_status == cudaSuccess ? (work) : entry_status);                                \
    }
#define RUNTIME(name, parameters, work) WRAP(runtime, #name, export_##name, parameters, work)
#define DRIVER(name, parameters, work) WRAP(driver, #name, export_##name, parameters, work)
#define BOTH(runtime_name, driver_name, parameters, work)                                                              \
    WRAP(runtime, #runtime_name, export_##runtime_name, parameters, work)                                              \
    WRAP(driver, #driver_name, export_##driver_name, parameters, work)

/* Every virtual device is real device 0. An ordinal that names none stays one that the real call refuses. */
static inline int real_ordinal(int device) {
    return device < 0 ? device : device < machine_device_count() ? 0 : INT16_MAX;
}

static inline struct cudaMemLocation real_location(struct cudaMemLocation location) {
    if (location.type == cudaMemLocationTypeDevice)
        location.id = real_ordinal(location.id);
    return location;
}

#endif
