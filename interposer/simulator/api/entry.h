/* An entry point is one row: its name, what it needs, its parameters, and the expression that does its work under the
 * lock. The _STREAMED forms also define the twin that nvcc calls under --default-stream per-thread. */
#ifndef INTERPOSER_SIMULATOR_API_ENTRY_H
#define INTERPOSER_SIMULATOR_API_ENTRY_H

#include "interposer/common/export.h"
#include "interposer/simulator/core/contexts.h"
#include "interposer/simulator/machine/runtime_version.h"

#define UNWRAP(...) __VA_ARGS__

#define ENTRY(api, symbol, identifier, needs, per_thread, parameters, work)                                            \
    EXPORT_AS(symbol, cudaError_t, identifier, parameters) {                                                           \
        cudaError_t entry_status = api##_enter(needs, per_thread);                                                     \
        return api##_leave(entry_status == cudaSuccess ? (work) : entry_status);                                       \
    }

#define RUNTIME(name, needs, parameters, work)                                                                         \
    ENTRY(runtime, #name, export_##name, NEEDS_##needs, false, parameters, work)
#define DRIVER(name, needs, parameters, work)                                                                          \
    ENTRY(driver, #name, export_##name, NEEDS_##needs, false, parameters, work)

#define RUNTIME_STREAMED(name, suffix, parameters, work)                                                               \
    ENTRY(runtime, #name, export_##name, NEEDS_CONTEXT, false, parameters, work)                                       \
    ENTRY(runtime, #name "_" #suffix, export_##name##_##suffix, NEEDS_CONTEXT, true, parameters, work)
#define DRIVER_STREAMED(name, suffix, parameters, work)                                                                \
    ENTRY(driver, #name, export_##name, NEEDS_CONTEXT, false, parameters, work)                                        \
    ENTRY(driver, #name "_" #suffix, export_##name##_##suffix, NEEDS_CONTEXT, true, parameters, work)

/* For a call that both APIs have with the same parameters. */
#define BOTH(runtime_name, driver_name, needs, parameters, work)                                                       \
    ENTRY(runtime, #runtime_name, export_##runtime_name, NEEDS_##needs, false, parameters, work)                       \
    ENTRY(driver, #driver_name, export_##driver_name, NEEDS_##needs, false, parameters, work)
#define BOTH_STREAMED(runtime_name, driver_name, parameters, work)                                                     \
    ENTRY(runtime, #runtime_name, export_##runtime_name, NEEDS_CONTEXT, false, parameters, work)                       \
    ENTRY(runtime, #runtime_name "_ptsz", export_##runtime_name##_ptsz, NEEDS_CONTEXT, true, parameters, work)         \
    ENTRY(driver, #driver_name, export_##driver_name, NEEDS_CONTEXT, false, parameters, work)                          \
    ENTRY(driver, #driver_name "_ptsz", export_##driver_name##_ptsz, NEEDS_CONTEXT, true, parameters, work)

static inline bool is_cuda_12(void) {
    return machine_runtime_major() <= 12;
}

#endif
