/* Entry points that copy and fill. Most come in a blocking and an asynchronous form, which one row defines. */
#include "interposer/simulator/core/transfers.h"
#include "interposer/simulator/api/entry.h"
#include "interposer/simulator/core/arrays.h"
#include "interposer/simulator/core/modules.h"
#include "interposer/simulator/core/work.h"
#include "rules/api.h"

#include <cuda.h>

typedef enum cudaMemcpyKind Kind;

#define FORM(api, symbol, identifier, per_thread, given_timing, parameters, work)                                      \
    ENTRY(api, symbol, identifier, NEEDS_CONTEXT, per_thread, parameters, __extension__({                              \
              Timing timing = given_timing;                                                                            \
              work;                                                                                                    \
          }))
/* `work` may use `timing`. */
#define TRANSFER(api, blocking, asynchronous, parameters, work)                                                        \
    FORM(api, #blocking, export_##blocking, false, BLOCKING, parameters, work)                                         \
    FORM(api, #blocking "_ptds", export_##blocking##_ptds, true, BLOCKING, parameters, work)                           \
    FORM(api, #asynchronous, export_##asynchronous, false, ON(stream), (UNWRAP parameters, cudaStream_t stream), work) \
    FORM(api, #asynchronous "_ptsz", export_##asynchronous##_ptsz, true, ON(stream),                                   \
         (UNWRAP parameters, cudaStream_t stream), work)

static cudaError_t submit_2d(Copy copy, Timing timing) {
    bool narrow = copy.extent.width > copy.to.row_pitch || copy.extent.width > copy.from.row_pitch;
    if (narrow && copy.extent.height > 1 && !this_thread.call.is_driver_call)
        return cudaErrorInvalidPitchValue;
    bool has_pitches = copy.to.row_pitch && copy.from.row_pitch;
    TRY(valid_if(!narrow || copy.extent.height == 0 || (copy.extent.height == 1 && !has_pitches)));
    return copy_submit(copy, timing);
}

static cudaError_t submit_3d(const struct cudaMemcpy3DParms *parameters, Timing timing) {
    Copy copy;
    TRY(copy_3d(&copy, parameters));
    return copy_submit(copy, timing);
}

static cudaError_t submit_3d_peer(const struct cudaMemcpy3DPeerParms *given, Timing timing) {
    TRY(valid_if(given));
    struct cudaMemcpy3DParms parameters = machine_plain_copy(given);
    Copy copy;
    TRY(copy_3d(&copy, &parameters));
    return copy_submit_peer(copy, given->dstDevice, given->srcDevice, timing);
}

static cudaError_t submit_symbol(bool to_symbol, const void *symbol, const void *other, size_t bytes, size_t offset,
                                 Kind kind, Timing timing) {
    Copy copy;
    TRY(copy_with_symbol(&copy, to_symbol, symbol, other, bytes, offset, kind));
    return copy_submit(copy, timing);
}

/* Puts each array that is given in the place of that side of the copy. */
static cudaError_t submit_arrays(Copy copy, cudaArray_const_t to, struct cudaPos to_at, cudaArray_const_t from,
                                 struct cudaPos from_at, Timing timing) {
    TRY(copy_check_kind(copy.kind, !copy.to.start));
    if (!copy.to.start)
        TRY(array_region(&copy.to, to, to_at, copy.extent));
    if (!copy.from.start)
        TRY(array_region(&copy.from, from, from_at, copy.extent));
    return submit_2d(copy, timing);
}

static cudaError_t submit_array_bytes(bool to_array, cudaArray_const_t array, size_t x, size_t y, const void *other,
                                      size_t bytes, Kind kind, Timing timing) {
    void *place;
    TRY(array_address(&place, array, x, y));
    return copy_submit(to_array ? copy_1d(place, other, bytes, kind) : copy_1d((void *)other, place, bytes, kind),
                       timing);
}

static char *driver_side(CUmemorytype type, const void *host, CUdeviceptr device, size_t x, size_t y, size_t pitch) {
    return (type == CU_MEMORYTYPE_HOST ? (char *)host : (char *)(uintptr_t)device) + y * pitch + x;
}

static cudaError_t submit_driver_2d(const CUDA_MEMCPY2D *given, Timing timing) {
    TRY(valid_if(given && given->dstMemoryType != CU_MEMORYTYPE_ARRAY && given->srcMemoryType != CU_MEMORYTYPE_ARRAY));
    char *to = driver_side(given->dstMemoryType, given->dstHost, given->dstDevice, given->dstXInBytes, given->dstY,
                           given->dstPitch);
    char *from = driver_side(given->srcMemoryType, given->srcHost, given->srcDevice, given->srcXInBytes, given->srcY,
                             given->srcPitch);
    return submit_2d(
        copy_2d(to, given->dstPitch, from, given->srcPitch, given->WidthInBytes, given->Height, cudaMemcpyDefault),
        timing);
}

static cudaError_t submit_batch(void *const *to, const void *const *from, const size_t *sizes, size_t count,
                                const char *attributes, size_t attribute_count, cudaStream_t stream) {
    TRY(valid_if(to && from && sizes));
    for (size_t i = 0; i < count; i++)
        TRY(copy_submit(copy_1d(to[i], from[i], sizes[i], cudaMemcpyDefault), ON(stream)));
    for (size_t i = 0; attributes && i < attribute_count; i++)
        if (*(const int *)(attributes + i * api_layout(LAYOUT_COPY_ATTRIBUTES)->size) != API_SOURCE_IN_STREAM_ORDER)
            work_advance_all(); /* the sources may be gone when the call has returned */
    return cudaSuccess;
}

static cudaError_t symbol_facts(void **address, size_t *size, const void *symbol) {
    Block *block;
    TRY(module_find_variable(&block, symbol));
    return address ? ANSWER(address, block_start(block)) : ANSWER(size, block->size);
}

static struct cudaPos at(size_t x, size_t y) {
    return (struct cudaPos){x, y, 0};
}

// clang-format off
TRANSFER(runtime, cudaMemcpy, cudaMemcpyAsync, (void *to, const void *from, size_t bytes, Kind kind), copy_submit(copy_1d(to, from, bytes, kind), timing))
TRANSFER(runtime, cudaMemcpy2D, cudaMemcpy2DAsync, (void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t width, size_t height, Kind kind),
         submit_2d(copy_2d(to, to_pitch, from, from_pitch, width, height, kind), timing))
TRANSFER(runtime, cudaMemcpy3D, cudaMemcpy3DAsync, (const struct cudaMemcpy3DParms *parameters), submit_3d(parameters, timing))
TRANSFER(runtime, cudaMemcpyPeer, cudaMemcpyPeerAsync, (void *to, int to_device, const void *from, int from_device, size_t bytes),
         copy_submit_peer(copy_1d(to, from, bytes, cudaMemcpyDeviceToDevice), to_device, from_device, timing))
TRANSFER(runtime, cudaMemcpy3DPeer, cudaMemcpy3DPeerAsync, (const struct cudaMemcpy3DPeerParms *parameters), submit_3d_peer(parameters, timing))
TRANSFER(runtime, cudaMemcpyToSymbol, cudaMemcpyToSymbolAsync, (const void *symbol, const void *from, size_t bytes, size_t offset, Kind kind), submit_symbol(true, symbol, from, bytes, offset, kind, timing))
TRANSFER(runtime, cudaMemcpyFromSymbol, cudaMemcpyFromSymbolAsync, (void *to, const void *symbol, size_t bytes, size_t offset, Kind kind), submit_symbol(false, symbol, to, bytes, offset, kind, timing))
RUNTIME(cudaGetSymbolAddress, CONTEXT, (void **address, const void *symbol), symbol_facts(address, NULL, symbol))
RUNTIME(cudaGetSymbolSize, CONTEXT, (size_t *size, const void *symbol), symbol_facts(NULL, size, symbol))
RUNTIME_STREAMED(cudaMemcpyBatchAsync, ptsz, (void *const *to, const void *const *from, const size_t *sizes, size_t count, const void *attributes, IGNORED size_t *indices, size_t attribute_count, cudaStream_t stream, cudaStream_t stream_in_12),
                 submit_batch(to, from, sizes, count, attributes, attribute_count, is_cuda_12() ? stream_in_12 : stream))
BOTH_STREAMED(cudaMemcpyWithAttributesAsync, cuMemcpyWithAttributesAsync, (void *to, const void *from, size_t bytes, const void *attributes, cudaStream_t stream), submit_batch(&to, &from, &bytes, 1, attributes, 1, stream))

TRANSFER(runtime, cudaMemcpy2DToArray, cudaMemcpy2DToArrayAsync, (cudaArray_t array, size_t x, size_t y, const void *from, size_t pitch, size_t width, size_t height, Kind kind),
         submit_arrays(copy_2d(NULL, 0, from, pitch, width, height, kind), array, at(x, y), NULL, at(0, 0), timing))
TRANSFER(runtime, cudaMemcpy2DFromArray, cudaMemcpy2DFromArrayAsync, (void *to, size_t pitch, cudaArray_const_t array, size_t x, size_t y, size_t width, size_t height, Kind kind),
         submit_arrays(copy_2d(to, pitch, NULL, 0, width, height, kind), NULL, at(0, 0), array, at(x, y), timing))
RUNTIME_STREAMED(cudaMemcpy2DArrayToArray, ptds, (cudaArray_t to, size_t to_x, size_t to_y, cudaArray_const_t from, size_t from_x, size_t from_y, size_t width, size_t height, Kind kind),
                 submit_arrays(copy_2d(NULL, 0, NULL, 0, width, height, kind), to, at(to_x, to_y), from, at(from_x, from_y), BLOCKING))
TRANSFER(runtime, cudaMemcpyToArray, cudaMemcpyToArrayAsync, (cudaArray_t array, size_t x, size_t y, const void *from, size_t bytes, Kind kind), submit_array_bytes(true, array, x, y, from, bytes, kind, timing))
TRANSFER(runtime, cudaMemcpyFromArray, cudaMemcpyFromArrayAsync, (void *to, cudaArray_const_t array, size_t x, size_t y, size_t bytes, Kind kind), submit_array_bytes(false, array, x, y, to, bytes, kind, timing))

TRANSFER(runtime, cudaMemset, cudaMemsetAsync, (void *to, uint8_t value, size_t bytes), fill_submit(fill_1d(to, value, 1, bytes), timing))
TRANSFER(runtime, cudaMemset2D, cudaMemset2DAsync, (void *to, size_t pitch, uint8_t value, size_t width, size_t height), fill_submit(fill_2d(to, pitch, value, 1, width, height), timing))
TRANSFER(runtime, cudaMemset3D, cudaMemset3DAsync, (struct cudaPitchedPtr to, uint8_t value, struct cudaExtent extent), fill_submit((Fill){{to.ptr, to.pitch, to.pitch * to.ysize}, extent, value, 1}, timing))

TRANSFER(driver, cuMemcpy, cuMemcpyAsync, (void *to, const void *from, size_t bytes), copy_submit(copy_1d(to, from, bytes, cudaMemcpyDefault), timing))
TRANSFER(driver, cuMemcpyHtoD_v2, cuMemcpyHtoDAsync_v2, (void *to, const void *from, size_t bytes), copy_submit(copy_1d(to, from, bytes, cudaMemcpyHostToDevice), timing))
TRANSFER(driver, cuMemcpyDtoH_v2, cuMemcpyDtoHAsync_v2, (void *to, const void *from, size_t bytes), copy_submit(copy_1d(to, from, bytes, cudaMemcpyDeviceToHost), timing))
TRANSFER(driver, cuMemcpyDtoD_v2, cuMemcpyDtoDAsync_v2, (void *to, const void *from, size_t bytes), copy_submit(copy_1d(to, from, bytes, cudaMemcpyDeviceToDevice), timing))
TRANSFER(driver, cuMemcpyPeer, cuMemcpyPeerAsync, (void *to, IGNORED void *to_context, const void *from, IGNORED void *from_context, size_t bytes), copy_submit(copy_1d(to, from, bytes, cudaMemcpyDeviceToDevice), timing))
TRANSFER(driver, cuMemcpy2D_v2, cuMemcpy2DAsync_v2, (const CUDA_MEMCPY2D *parameters), submit_driver_2d(parameters, timing))
DRIVER_STREAMED(cuMemcpy2DUnaligned_v2, ptds, (const CUDA_MEMCPY2D *parameters), submit_driver_2d(parameters, BLOCKING))
TRANSFER(driver, cuMemsetD8_v2, cuMemsetD8Async, (void *to, uint8_t value, size_t count), fill_submit(fill_1d(to, value, sizeof value, count), timing))
TRANSFER(driver, cuMemsetD16_v2, cuMemsetD16Async, (void *to, uint16_t value, size_t count), fill_submit(fill_1d(to, value, sizeof value, count), timing))
TRANSFER(driver, cuMemsetD32_v2, cuMemsetD32Async, (void *to, uint32_t value, size_t count), fill_submit(fill_1d(to, value, sizeof value, count), timing))
TRANSFER(driver, cuMemsetD2D8_v2, cuMemsetD2D8Async, (void *to, size_t pitch, uint8_t value, size_t width, size_t height), fill_submit(fill_2d(to, pitch, value, sizeof value, width, height), timing))
TRANSFER(driver, cuMemsetD2D16_v2, cuMemsetD2D16Async, (void *to, size_t pitch, uint16_t value, size_t width, size_t height), fill_submit(fill_2d(to, pitch, value, sizeof value, width, height), timing))
TRANSFER(driver, cuMemsetD2D32_v2, cuMemsetD2D32Async, (void *to, size_t pitch, uint32_t value, size_t width, size_t height), fill_submit(fill_2d(to, pitch, value, sizeof value, width, height), timing))
// clang-format on
