/* Entry points for device code: those that nvcc's generated host code calls, launches, and modules. */
#include "interposer/simulator/core/kernels.h"
#include "interposer/simulator/api/entry.h"
#include "interposer/simulator/core/modules.h"
#include "interposer/simulator/core/streams.h"
#include "interposer/simulator/machine/properties.h"
#include "rules/api.h"

#include <cuda.h>
#include <string.h>

/* A launch's arguments may themselves contain launches, so configurations nest. */
enum { MAX_NESTED_LAUNCHES = 16 };

static _Thread_local cudaLaunchConfig_t configurations[MAX_NESTED_LAUNCHES];
static _Thread_local int configuration_count;

EXPORT(unsigned, __cudaPushCallConfiguration, (dim3 grid, dim3 block, size_t shared_bytes, cudaStream_t stream)) {
    if (configuration_count == MAX_NESTED_LAUNCHES)
        return cudaErrorInvalidConfiguration;
    configurations[configuration_count++] = (cudaLaunchConfig_t){grid, block, shared_bytes, stream, NULL, 0};
    return cudaSuccess;
}

static cudaError_t pop_configuration(dim3 *grid, dim3 *block, size_t *shared_bytes, cudaStream_t *stream) {
    if (configuration_count == 0)
        return cudaErrorMissingConfiguration;
    cudaLaunchConfig_t *top = &configurations[--configuration_count];
    *grid = top->gridDim;
    *block = top->blockDim;
    *shared_bytes = top->dynamicSmemBytes;
    *stream = top->stream;
    top->stream = NULL; /* or a leaked stream would seem to be held */
    return cudaSuccess;
}

EXPORT(void *, __cudaRegisterFatBinary, (const void *fat_binary)) {
    process_lock();
    Module *module = module_register(fat_binary);
    process_unlock();
    return module;
}

EXPORT(void, __cudaRegisterFatBinaryEnd, (IGNORED Module * module)) {
}

EXPORT(void, __cudaUnregisterFatBinary, (Module * module)) {
    process_lock();
    process_drain();
    object_destroy(module);
    process_unlock();
}

EXPORT(char, __cudaInitModule, (IGNORED Module * module)) {
    return runtime_leave(runtime_enter(NEEDS_DRIVER, false)) == cudaSuccess;
}

/* The driver's attributes are laid out alike. Older headers lack the members for some values. */
static cudaError_t launch_with(Launch launch, cudaStream_t stream, const cudaLaunchAttribute *attributes,
                               unsigned count) {
    const cudaLaunchAttribute *end = attributes ? attributes + count : NULL;
    for (const cudaLaunchAttribute *given = attributes; given != end; given++) {
        launch.cooperative |= given->id == cudaLaunchAttributeCooperative && given->val.cooperative;
        if (given->id == cudaLaunchAttributeClusterDimension)
            launch.has_clusters = given->val.clusterDim.x * given->val.clusterDim.y * given->val.clusterDim.z > 1;
        if (api_launch_attribute(given->id) == ATTRIBUTE_SHARED_MODE)
            memcpy(&launch.shared_mode, &given->val, sizeof launch.shared_mode);
    }
    TRY(kernel_launch(launch, stream));
    for (const cudaLaunchAttribute *given = attributes; given != end; given++)
        if (api_launch_attribute(given->id) == ATTRIBUTE_RECORDS_EVENT)
            TRY(event_record(given->val.programmaticEvent.event, stream, 0));
    return cudaSuccess;
}

static cudaError_t launch_configured(const cudaLaunchConfig_t *config, const void *function, void **arguments) {
    TRY(valid_if(config));
    Launch launch = {function, config->gridDim, config->blockDim, config->dynamicSmemBytes, .arguments = arguments};
    return launch_with(launch, config->stream, config->attrs, config->numAttrs);
}

static cudaError_t launch_by_driver(const CUlaunchConfig *config, const void *function, void **arguments,
                                    void **extra) {
    TRY(valid_if(config));
    dim3 grid = {config->gridDimX, config->gridDimY, config->gridDimZ};
    dim3 block = {config->blockDimX, config->blockDimY, config->blockDimZ};
    return launch_with((Launch){function, grid, block, config->sharedMemBytes, arguments, .extra = extra},
                       config->hStream, (const cudaLaunchAttribute *)config->attrs, config->numAttrs);
}

static cudaError_t get_attribute(int *value, CUfunction_attribute attribute, const void *function) {
    struct cudaFuncAttributes all;
    TRY(kernel_attributes(&all, function));
    switch (attribute) {
    case CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK: return ANSWER(value, all.maxThreadsPerBlock);
    case CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES: return ANSWER(value, (int)all.sharedSizeBytes);
    case CU_FUNC_ATTRIBUTE_NUM_REGS: return ANSWER(value, all.numRegs);
    case CU_FUNC_ATTRIBUTE_PTX_VERSION: return ANSWER(value, all.ptxVersion);
    case CU_FUNC_ATTRIBUTE_BINARY_VERSION: return ANSWER(value, all.binaryVersion);
    case CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES: return ANSWER(value, all.maxDynamicSharedSizeBytes);
    case CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT: return ANSWER(value, all.preferredShmemCarveout);
    default: return THEN(valid_if((int)attribute <= API_DRIVER_SHARED_MODE), ANSWER(value, 0));
    }
}

static cudaError_t check_preference(const void *function, unsigned preference) {
    void *handle;
    TRY(kernel_handle(&handle, function));
    return valid_if(preference <= cudaFuncCachePreferEqual);
}

typedef size_t (*SharedBytesOfBlock)(int threads);

/* The block size with the most resident threads. The program's function, if it gives one, makes no CUDA calls. */
static cudaError_t best_block_size(int *grid, int *threads, const void *function, SharedBytesOfBlock shared_bytes_of,
                                   size_t shared_bytes, int limit) {
    int most = 0, blocks = 0, processors = 0, size = 0;
    TRY(valid_if(grid && threads));
    TRY(get_attribute(&size, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, function));
    TRY(context_device_attribute(&processors, cudaDevAttrMultiProcessorCount, 0));
    *grid = *threads = 0;
    for (size = limit > 0 && limit < size ? limit : size; size > 0; size = (size - 1) / WARP * WARP) {
        TRY(kernel_occupancy(&blocks, function, size, shared_bytes_of ? shared_bytes_of(size) : shared_bytes));
        if (blocks * size > most) {
            most = blocks * size;
            *grid = blocks * processors;
            *threads = size;
        }
    }
    return cudaSuccess;
}

// clang-format off
RUNTIME(__cudaRegisterFunction, NOTHING, (Module *module, const void *function, IGNORED char *address, const char *name), (module_register_kernel(module, function, name), cudaSuccess))
RUNTIME(__cudaRegisterVar, NOTHING, (Module *module, const void *variable, IGNORED char *address, const char *name, IGNORED int external, size_t size), (module_register_variable(module, variable, name, size), cudaSuccess))
RUNTIME(__cudaRegisterManagedVar, NOTHING, (Module *module, void **pointer, IGNORED char *address, const char *name, IGNORED int external, size_t size), (module_register_managed(module, pointer, name, size), cudaSuccess))
RUNTIME(__cudaRegisterHostVar, NOTHING, (void), cudaSuccess)
RUNTIME(__cudaRegisterUnifiedTable, NOTHING, (void), cudaSuccess)
RUNTIME(__cudaPopCallConfiguration, NOTHING, (dim3 *grid, dim3 *block, size_t *shared_bytes, cudaStream_t *stream), pop_configuration(grid, block, shared_bytes, stream))
RUNTIME(__cudaGetKernel, NOTHING, (void **kernel, const void *function), kernel_handle(kernel, function))
RUNTIME(cudaGetKernel, NOTHING, (void **kernel, const void *function), kernel_handle(kernel, function))
BOTH(cudaGetFuncBySymbol, cuKernelGetFunction, CONTEXT, (void **handle, const void *function), kernel_handle(handle, function))

#define LAUNCH_PARAMETERS (const void *function, dim3 grid, dim3 block, void **arguments, size_t shared_bytes, cudaStream_t stream)
#define LAUNCH(cooperative) kernel_launch((Launch){function, grid, block, shared_bytes, arguments, NULL, cooperative, 0, false}, stream)
RUNTIME_STREAMED(__cudaLaunchKernel, ptsz, LAUNCH_PARAMETERS, LAUNCH(false))
RUNTIME_STREAMED(cudaLaunchKernel, ptsz, LAUNCH_PARAMETERS, LAUNCH(false))
RUNTIME_STREAMED(cudaLaunchCooperativeKernel, ptsz, LAUNCH_PARAMETERS, LAUNCH(true))
RUNTIME_STREAMED(cudaLaunchKernelExC, ptsz, (const cudaLaunchConfig_t *config, const void *function, void **arguments), launch_configured(config, function, arguments))
DRIVER_STREAMED(cuLaunchKernel, ptsz, (const void *function, unsigned x, unsigned y, unsigned z, unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes, cudaStream_t stream, void **arguments, void **extra),
                kernel_launch((Launch){function, {x, y, z}, {block_x, block_y, block_z}, shared_bytes, arguments, extra, false, 0, false}, stream))
DRIVER_STREAMED(cuLaunchCooperativeKernel, ptsz, (const void *function, unsigned x, unsigned y, unsigned z, unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes, cudaStream_t stream, void **arguments),
                kernel_launch((Launch){function, {x, y, z}, {block_x, block_y, block_z}, shared_bytes, arguments, NULL, true, 0, false}, stream))
DRIVER_STREAMED(cuLaunchKernelEx, ptsz, (const CUlaunchConfig *config, const void *function, void **arguments, void **extra), launch_by_driver(config, function, arguments, extra))

BOTH(cudaFuncGetName, cuFuncGetName, DRIVER, (const char **name, const void *function), kernel_name(name, function))
DRIVER(cuKernelGetName, NOTHING, (const char **name, const void *kernel), kernel_name(name, kernel))
BOTH(cudaFuncGetParamInfo, cuFuncGetParamInfo, DRIVER, (const void *function, size_t index, size_t *offset, size_t *size), kernel_parameter(function, index, offset, size))
DRIVER(cuKernelGetParamInfo, NOTHING, (const void *kernel, size_t index, size_t *offset, size_t *size), kernel_parameter(kernel, index, offset, size))
BOTH(cudaFuncGetParamCount, cuFuncGetParamCount, DRIVER, (const void *function, size_t *count), kernel_parameter_count(function, count))
DRIVER(cuKernelGetParamCount, NOTHING, (const void *kernel, size_t *count), kernel_parameter_count(kernel, count))
RUNTIME(cudaFuncGetAttributes, CONTEXT, (struct cudaFuncAttributes *attributes, const void *function), kernel_attributes(attributes, function))
DRIVER(cuFuncGetAttribute, DRIVER, (int *value, CUfunction_attribute attribute, const void *function), get_attribute(value, attribute, function))
DRIVER(cuKernelGetAttribute, NOTHING, (int *value, CUfunction_attribute attribute, const void *kernel, int device), THEN(machine_check_device(device), get_attribute(value, attribute, kernel)))
BOTH(cudaFuncSetAttribute, cuFuncSetAttribute, CONTEXT, (const void *function, int attribute, int value), kernel_set_attribute(function, attribute, value, context_current_device()))
RUNTIME(cudaKernelSetAttributeForDevice, DRIVER, (const void *kernel, int attribute, int value, int device), kernel_set_attribute(kernel, attribute, value, device))
DRIVER(cuKernelSetAttribute, DRIVER, (int attribute, int value, const void *kernel, int device), kernel_set_attribute(kernel, attribute, value, device))
BOTH(cudaFuncSetCacheConfig, cuFuncSetCacheConfig, CONTEXT, (const void *function, unsigned preference), check_preference(function, preference))
BOTH(cudaFuncSetSharedMemConfig, cuFuncSetSharedMemConfig, CONTEXT, (const void *function, unsigned preference), check_preference(function, preference))
BOTH(cudaOccupancyMaxActiveBlocksPerMultiprocessor, cuOccupancyMaxActiveBlocksPerMultiprocessor, CONTEXT, (int *blocks, const void *function, int threads, size_t shared_bytes), kernel_occupancy(blocks, function, threads, shared_bytes))
BOTH(cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags, cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags, CONTEXT, (int *blocks, const void *function, int threads, size_t shared_bytes), kernel_occupancy(blocks, function, threads, shared_bytes))
DRIVER(cuOccupancyMaxPotentialBlockSize, CONTEXT, (int *grid, int *threads, const void *function, SharedBytesOfBlock shared_bytes_of, size_t shared_bytes, int limit), best_block_size(grid, threads, function, shared_bytes_of, shared_bytes, limit))

/* Options for the compiler, which would follow the image, have nothing to act on. */
DRIVER(cuModuleLoad, CONTEXT, (void **module, const char *path), module_load_file(module, path))
DRIVER(cuModuleLoadData, CONTEXT, (void **module, const void *image), module_load(module, image))
DRIVER(cuModuleLoadDataEx, CONTEXT, (void **module, const void *image), module_load(module, image))
DRIVER(cuModuleLoadFatBinary, CONTEXT, (void **module, const void *image), module_load(module, image))
DRIVER(cuModuleUnload, CONTEXT, (void *module), module_unload(module))
DRIVER(cuModuleGetFunction, CONTEXT, (void **function, void *module, const char *name), module_get_kernel(function, module, name))
DRIVER(cuModuleGetGlobal_v2, CONTEXT, (void **address, size_t *size, void *module, const char *name), module_get_variable(address, size, module, name))
DRIVER(cuModuleGetLoadingMode, NOTHING, (int *mode), ANSWER(mode, CU_MODULE_LAZY_LOADING))
BOTH(cudaLibraryLoadData, cuLibraryLoadData, DRIVER, (void **library, const void *image), module_load(library, image))
BOTH(cudaLibraryLoadFromFile, cuLibraryLoadFromFile, DRIVER, (void **library, const char *path), module_load_file(library, path))
BOTH(cudaLibraryUnload, cuLibraryUnload, DRIVER, (void *library), module_unload(library))
BOTH(cudaLibraryGetKernel, cuLibraryGetKernel, DRIVER, (void **kernel, void *library, const char *name), module_get_kernel(kernel, library, name))
BOTH(cudaLibraryGetGlobal, cuLibraryGetGlobal, CONTEXT, (void **address, size_t *size, void *library, const char *name), module_get_variable(address, size, library, name))
DRIVER(cuLibraryGetModule, CONTEXT, (void **module, void *library), THEN(valid_if(object_find(library, OBJECT_MODULE)), ANSWER(module, library)))
// clang-format on
