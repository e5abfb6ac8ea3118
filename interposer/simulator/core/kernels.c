/* A kernel's limits come from its launch bounds, its registers and its static shared memory. */
#include "interposer/simulator/core/kernels.h"

#include "interposer/common/packed_arguments.h"
#include "interposer/simulator/core/capture.h"
#include "interposer/simulator/core/contexts.h"
#include "interposer/simulator/core/modules.h"
#include "interposer/simulator/machine/notes.h"
#include "interposer/simulator/machine/properties.h"
#include "interposer/simulator/machine/runtime_version.h"
#include "rules/api.h"

#include <cuda.h>
#include <string.h>

enum { REGISTER_UNIT = 8, WARP_UNIT = 4, ARGUMENT_ALIGNMENT = 16 };

static size_t limit(enum cudaDeviceAttr attribute) {
    return (size_t)card_attribute((int)attribute, 0);
}

static size_t smaller(size_t a, size_t b) {
    return a < b ? a : b;
}

static size_t warps_by_registers(const Kernel *kernel) {
    size_t per_thread = round_up(kernel->facts.registers ? (size_t)kernel->facts.registers : 1, REGISTER_UNIT);
    return limit(cudaDevAttrMaxRegistersPerBlock) / (per_thread * WARP) / WARP_UNIT * WARP_UNIT;
}

static size_t declared_threads(const Kernel *kernel) {
    return kernel->facts.max_threads ? (size_t)kernel->facts.max_threads : limit(cudaDevAttrMaxThreadsPerBlock);
}

/* The card has no oversized shared memory. */
static size_t dynamic_shared_limit(const Kernel *kernel, int launchs_mode) {
    int raised = kernel->dynamic_shared_limit[context_current_device()];
    int mode = launchs_mode ? launchs_mode : kernel->shared_mode[context_current_device()];
    size_t most = limit(mode >= SHARED_MODE_OPT_IN ? cudaDevAttrMaxSharedMemoryPerBlockOptin
                                                   : cudaDevAttrMaxSharedMemoryPerBlock);
    return raised && !mode ? (size_t)raised - 1 : most - smaller(most, kernel->facts.static_shared_bytes);
}

static size_t resident_blocks(const Kernel *kernel, size_t threads, size_t shared_bytes, int mode) {
    if (threads > limit(cudaDevAttrMaxThreadsPerBlock) || shared_bytes > dynamic_shared_limit(kernel, mode))
        return 0;
    size_t warps = smaller(warps_by_registers(kernel), limit(cudaDevAttrMaxThreadsPerMultiProcessor) / WARP);
    size_t shared = shared_bytes + kernel->facts.static_shared_bytes + limit(cudaDevAttrReservedSharedMemoryPerBlock);
    size_t by_shared = limit(cudaDevAttrMaxSharedMemoryPerMultiprocessor) / round_up(shared, 128);
    return smaller(smaller(warps / (round_up(threads, WARP) / WARP), by_shared),
                   limit(cudaDevAttrMaxBlocksPerMultiprocessor));
}

static size_t volume(dim3 extent) {
    return (size_t)extent.x * extent.y * extent.z;
}

/* The limits of y and z follow that of x among the attributes. */
static bool fits(dim3 extent, enum cudaDeviceAttr x_limit) {
    return volume(extent) && extent.x <= limit(x_limit) && extent.y <= limit(x_limit + 1) &&
           extent.z <= limit(x_limit + 2);
}

static cudaError_t check_launch(const Kernel *kernel, Launch launch) {
    size_t threads = volume(launch.block);
    if (!fits(launch.grid, cudaDevAttrMaxGridDimX) || !fits(launch.block, cudaDevAttrMaxBlockDimX) ||
        threads > limit(cudaDevAttrMaxThreadsPerBlock))
        return machine_runtime_major() <= 12 && !this_thread.call.is_driver_call ? cudaErrorInvalidConfiguration
                                                                                 : cudaErrorInvalidValue;
    TRY(valid_if(threads <= declared_threads(kernel) &&
                 launch.shared_bytes <= dynamic_shared_limit(kernel, launch.shared_mode)));
    if (threads > warps_by_registers(kernel) * WARP)
        return cudaErrorLaunchOutOfResources;
    TRY(valid_if(launch.arguments || launch.extra || kernel->facts.parameter_count == 0));
    size_t resident = resident_blocks(kernel, threads, launch.shared_bytes, launch.shared_mode) *
                      limit(cudaDevAttrMultiProcessorCount);
    return launch.cooperative && volume(launch.grid) > resident ? cudaErrorCooperativeLaunchTooLarge : cudaSuccess;
}

static bool needs_oversized_memory(const Kernel *kernel, Launch launch) {
    int mode = launch.shared_mode ? launch.shared_mode : kernel->shared_mode[context_current_device()];
    return mode >= SHARED_MODE_OVERSIZED && launch.shared_bytes > dynamic_shared_limit(kernel, mode);
}

cudaError_t kernel_operation(Operation *operation, Launch launch) {
    Kernel *kernel;
    TRY(module_find_kernel(&kernel, launch.function));
    if (needs_oversized_memory(kernel, launch)) {
        machine_note_unsupported("oversized shared memory");
        return cudaErrorNotSupported;
    }
    TRY(check_launch(kernel, launch));
    *operation = (Operation){.type = cudaGraphNodeTypeKernel,
                             .has_clusters = launch.has_clusters,
                             .kernel = {(void *)launch.function, launch.grid, launch.block,
                                        (unsigned)launch.shared_bytes, launch.arguments, launch.extra}};
    return cudaSuccess;
}

/* CUDA 12's runtime refuses a bad shape itself. Any other failure reaches the stream, and spoils its capture. */
cudaError_t kernel_launch(Launch launch, cudaStream_t handle) {
    Operation operation;
    Stream *stream;
    cudaError_t status = kernel_operation(&operation, launch);
    if (status == cudaErrorInvalidConfiguration)
        return status;
    TRY(stream_find_for_work(&stream, handle));
    if (status != cudaSuccess)
        return stream->capture ? capture_invalidate(stream->capture, status) : status;
    if (stream->object.context != context_current())
        return cudaErrorInvalidResourceHandle;
    stream_enqueue(stream, &operation, 0, NULL);
    return cudaSuccess;
}

void **kernel_copy_arguments(const struct cudaKernelNodeParams *parameters) {
    Kernel *kernel;
    if (module_find_kernel(&kernel, parameters->func) != cudaSuccess || kernel->facts.parameter_count == 0)
        return NULL;
    size_t count = kernel->facts.parameter_count;
    const KernelParameter *layout = kernel->facts.parameters;
    size_t pointer_bytes = round_up(count * sizeof(void *), ARGUMENT_ALIGNMENT);
    void **copy = must_allocate(pointer_bytes + layout[count - 1].offset + layout[count - 1].size);
    const char *packed = packed_arguments(parameters->extra);
    for (size_t i = 0; i < count; i++) {
        copy[i] = (char *)copy + pointer_bytes + layout[i].offset;
        if (packed || parameters->kernelParams)
            memcpy(copy[i], packed ? packed + layout[i].offset : parameters->kernelParams[i], layout[i].size);
    }
    return copy;
}

cudaError_t kernel_handle(void **handle, const void *function) {
    Kernel *kernel;
    TRY(module_find_kernel(&kernel, function));
    return ANSWER(handle, object_handle(kernel));
}

cudaError_t kernel_name(const char **name, const void *function) {
    Kernel *kernel;
    TRY(module_find_kernel(&kernel, function));
    return ANSWER(name, kernel->symbol.name);
}

cudaError_t kernel_parameter(const void *function, size_t index, size_t *offset, size_t *size) {
    Kernel *kernel;
    TRY(module_find_kernel(&kernel, function));
    TRY(valid_if(index < kernel->facts.parameter_count));
    (void)ANSWER(size, kernel->facts.parameters[index].size);
    return ANSWER(offset, kernel->facts.parameters[index].offset);
}

cudaError_t kernel_parameter_count(const void *function, size_t *count) {
    Kernel *kernel;
    TRY(module_find_kernel(&kernel, function));
    return ANSWER(count, kernel->facts.parameter_count);
}

cudaError_t kernel_attributes(struct cudaFuncAttributes *attributes, const void *function) {
    Kernel *kernel;
    TRY(valid_if(attributes));
    TRY(module_find_kernel(&kernel, function));
    int architecture = kernel->facts.architecture;
    struct cudaFuncAttributes found = {
        .sharedSizeBytes = kernel->facts.static_shared_bytes,
        .maxThreadsPerBlock = (int)smaller(declared_threads(kernel), warps_by_registers(kernel) * WARP),
        .numRegs = kernel->facts.registers ? kernel->facts.registers : 32,
        .ptxVersion = architecture ? architecture : CARD_ARCHITECTURE,
        .binaryVersion = CARD_ARCHITECTURE,
        .maxDynamicSharedSizeBytes = (int)dynamic_shared_limit(kernel, SHARED_MODE_DEFAULT),
        .preferredShmemCarveout = -1,
    };
    *attributes = found;
    return cudaSuccess;
}

cudaError_t kernel_set_attribute(const void *function, int attribute, int value, int device) {
    Kernel *kernel;
    TRY(machine_check_device(device));
    TRY(module_find_kernel(&kernel, function));
    int last = this_thread.call.is_driver_call ? API_DRIVER_SHARED_MODE : API_RUNTIME_SHARED_MODE;
    TRY(valid_if(attribute >= cudaFuncAttributeMaxDynamicSharedMemorySize && attribute <= last));
    if (attribute == last) {
        TRY(valid_if(value >= 0));
        kernel->shared_mode[device] = value;
    }
    if (attribute == cudaFuncAttributePreferredSharedMemoryCarveout)
        return valid_if(value >= -1 && value <= 100);
    if (attribute == cudaFuncAttributeMaxDynamicSharedMemorySize) {
        size_t total = (size_t)value + kernel->facts.static_shared_bytes;
        TRY(valid_if(value >= 0 && total <= limit(cudaDevAttrMaxSharedMemoryPerBlockOptin)));
        kernel->dynamic_shared_limit[device] = value + 1;
    }
    return cudaSuccess;
}

cudaError_t kernel_occupancy(int *blocks, const void *function, int threads, size_t shared_bytes) {
    Kernel *kernel;
    TRY(module_find_kernel(&kernel, function));
    TRY(valid_if(threads > 0));
    return ANSWER(blocks, (int)resident_blocks(kernel, (size_t)threads, shared_bytes, SHARED_MODE_DEFAULT));
}
