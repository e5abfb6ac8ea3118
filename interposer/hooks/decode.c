#include "interposer/hooks/decode.h"

#include "interposer/state/address_space.h"

#include <cuda.h>
#include <driver_types.h>
#include <string.h>

/* The large structs of template libraries are mostly unused slots, which hold whatever was on the stack. */
enum { LARGEST_GENERIC_STRUCT = 256, STRUCT_BYTES_SEARCHED = 512 };

static void add_use(Call *call, Use use) {
    if (call->use_count < CALL_USES)
        call->uses[call->use_count++] = use;
}

static Side side_by_kind(uint64_t kind, bool is_destination) {
    switch (kind) {
    case cudaMemcpyHostToHost: return SIDE_HOST;
    case cudaMemcpyHostToDevice: return is_destination ? SIDE_DEVICE : SIDE_HOST;
    case cudaMemcpyDeviceToHost: return is_destination ? SIDE_HOST : SIDE_DEVICE;
    case cudaMemcpyDeviceToDevice: return SIDE_DEVICE;
    default: return SIDE_ANY;
    }
}

/* Rows with gaps between them leave room for another stream's rows. */
static Touch touch_rows(uintptr_t address, size_t width, size_t height, size_t pitch, bool is_destination) {
    return (Touch){address, (height - 1) * pitch + width, .mode = is_destination ? TOUCH_WRITES : TOUCH_READS,
                   .extent = height == 1 || pitch == width ? EXTENT_EXACT : EXTENT_SOMEWHERE};
}

static size_t row_bytes(const Call *call) {
    if (!call_has(call, ARG_ELEMENTS))
        return call_value(call, ARG_BYTES);
    return call_value(call, ARG_ELEMENTS) * call->function->parameters[call->entry->positions[ARG_ELEMENTS]].size;
}

static void decode_side(Call *call, bool is_destination) {
    static const ApiRole roles[2][3] = {{ARG_SRC, ARG_SRC_HOST, ARG_SRC_DEVICE},
                                        {ARG_DST, ARG_DST_HOST, ARG_DST_DEVICE}};
    size_t width = row_bytes(call), height = call_has(call, ARG_HEIGHT) ? call_value(call, ARG_HEIGHT) : 1;
    for (Side side = SIDE_ANY; width && height && side <= SIDE_DEVICE; side++) {
        ApiRole role = roles[is_destination][side];
        if (!call_has(call, role))
            continue;
        size_t pitch = call_value(call, is_destination ? ARG_DST_PITCH : ARG_SRC_PITCH);
        Side said = call_has(call, ARG_KIND) ? side_by_kind(call_value(call, ARG_KIND), is_destination) : side;
        add_use(call, (Use){touch_rows(call_value(call, role), width, height, pitch, is_destination),
                            .argument = (uint16_t)call_argument(call, role),
                            .side = call_does(call, API_MEMSET) ? SIDE_DEVICE : said});
    }
}

static void decode_box(Call *call, const struct cudaMemcpy3DParms *copy, bool is_destination) {
    const struct cudaPitchedPtr *base = is_destination ? &copy->dstPtr : &copy->srcPtr;
    const struct cudaPos *at = is_destination ? &copy->dstPos : &copy->srcPos;
    uintptr_t address = (uintptr_t)base->ptr + (at->z * base->ysize + at->y) * base->pitch + at->x;
    size_t rows = (copy->extent.depth - 1) * base->ysize + copy->extent.height;
    Touch touch = touch_rows(address, copy->extent.width, rows, base->pitch, is_destination);
    if (rows != copy->extent.depth * copy->extent.height)
        touch.extent = EXTENT_SOMEWHERE;
    add_use(call, (Use){touch, .argument = 1, .side = side_by_kind(copy->kind, is_destination)});
}

/* With an array on either side the extent counts elements, of a size that the call does not show. */
static void decode_copy_3d(Call *call) {
    const struct cudaMemcpy3DParms *copy = (void *)call_value_at(call, 0);
    if (!copy || copy->srcArray || copy->dstArray || !copy->extent.width || !copy->extent.height || !copy->extent.depth)
        return;
    decode_box(call, copy, true);
    decode_box(call, copy, false);
}

static void decode_transfer(Call *call) {
    call->has_stream = true;
    if (call->function->parameters[0].layout == LAYOUT_COPY_3D) {
        decode_copy_3d(call);
    } else {
        decode_side(call, true);
        decode_side(call, false);
    }
}

/* The driver's configuration has the same extents, and a narrower size before its stream. */
static void decode_configuration(Call *call) {
    const cudaLaunchConfig_t *config = (void *)call_value(call, ARG_LAUNCH_CONFIG);
    const CUlaunchConfig *drivers = (void *)config;
    if (!config)
        return;
    memcpy(call->launch.grid, &config->gridDim, sizeof call->launch.grid);
    memcpy(call->launch.block, &config->blockDim, sizeof call->launch.block);
    bool is_driver = call->function->family == API_DRIVER;
    call->launch.shared_bytes = is_driver ? drivers->sharedMemBytes : config->dynamicSmemBytes;
    call->stream_value = (uintptr_t)(is_driver ? drivers->hStream : config->stream);
    call->has_stream = true;
}

static const char *packed_arguments(void *const *extra) {
    for (; extra && extra[0] != CU_LAUNCH_PARAM_END; extra += 2)
        if (extra[0] == CU_LAUNCH_PARAM_BUFFER_POINTER)
            return extra[1];
    return NULL;
}

static void decode_launch(Call *call) {
    const Entry *entry = call->entry;
    Launch *launch = &call->launch;
    launch->key = call_value(call, ARG_KERNEL);
    launch->arguments = (void *const *)call_value(call, ARG_KERNEL_ARGUMENTS);
    launch->packed = packed_arguments((void *const *)call_value(call, ARG_PACKED_ARGUMENTS));
    if (call_has(call, ARG_LAUNCH_CONFIG)) {
        decode_configuration(call);
    } else if (call_has(call, ARG_GRID)) {
        memcpy(launch->grid, call->record + entry->offsets[entry->positions[ARG_GRID]], sizeof launch->grid);
        memcpy(launch->block, call->record + entry->offsets[entry->positions[ARG_BLOCK]], sizeof launch->block);
        launch->shared_bytes = call_value(call, ARG_SHARED_BYTES);
    }
}

void decode_call(Call *call) {
    call->has_stream = call_has(call, ARG_STREAM);
    call->stream_value = call_value(call, ARG_STREAM);
    if (call_does(call, API_LAUNCH))
        decode_launch(call);
    else if (call_does(call, API_COPY) || call_does(call, API_MEMSET))
        decode_transfer(call);
}

static void add_argument(Call *call, int index, uintptr_t address, size_t field) {
    const KernelParameter *parameter = &call->launch.kernel->parameters[index];
    bool in_field = parameter->kind != PARAMETER_POINTER;
    if (call->use_count == CALL_USES)
        return;
    Use *use = &call->uses[call->use_count++]; /* filled in place: copying narrow fields stalls */
    *use = (Use){.touch = {.kernel = true, .extent = EXTENT_SOMEWHERE}};
    use->touch.address = address;
    use->touch.mode = in_field ? TOUCH_MAY_WRITE : parameter->mode;
    use->touch.in_field = in_field;
    use->argument = (uint16_t)(index + 1);
    use->field = (uint16_t)field;
}

static void decode_struct(Call *call, int index) {
    const Kernel *kernel = call->launch.kernel;
    size_t size = kernel->parameters[index].size;
    if (kernel->is_generic && size > LARGEST_GENERIC_STRUCT)
        return;
    for (size_t at = 0; at + sizeof(uintptr_t) <= size && at < STRUCT_BYTES_SEARCHED; at += sizeof(uintptr_t)) {
        uintptr_t word;
        memcpy(&word, launch_argument(&call->launch, index) + at, sizeof word);
        if (memory_may_be_tracked(word) || (!kernel->is_generic && address_is_likely(word)))
            add_argument(call, index, word, at);
    }
}

void decode_kernel_arguments(Call *call) {
    for (int i = 0; i < launch_argument_count(&call->launch); i++) {
        ParameterKind kind = call->launch.kernel->parameters[i].kind;
        if (kind == PARAMETER_POINTER)
            add_argument(call, i, launch_value(&call->launch, i), 0);
        else if (kind == PARAMETER_OPAQUE)
            decode_struct(call, i);
    }
}
