#include "interposer/hooks/decode.h"

#include "interposer/common/packed_arguments.h"
#include "interposer/state/address_space.h"
#include "interposer/state/operation.h"
#include "interposer/state/threads.h"
#include "interposer/state/touches.h"

#include <cuda.h>
#include <driver_types.h>
#include <string.h>

/* The large structs of template libraries are mostly unused slots, which hold whatever was on the stack. */
enum { LARGEST_GENERIC_STRUCT = 256, STRUCT_BYTES_SEARCHED = 512 };

static void find_structs(Call *call) {
    Struct *next = call->structs;
    for (int i = 0; i < call->entry->parameter_count; i++) {
        const ApiParameter *parameter = &call->function->parameters[i];
        bool is_by_value = parameter->role == ARG_STRUCT;
        if (!parameter->layout || (!is_by_value && !call_value_at(call, i)))
            continue;
        const char *bytes = is_by_value ? call->record + call->entry->offsets[i] : (const char *)call_value_at(call, i);
        *next++ = (Struct){api_layout(parameter->layout), bytes, i + 1};
    }
}

static void decode_node(Call *call) {
    Struct *given = &call->structs[0];
    if (call->work == API_ANY_NODE && given->layout) {
        ApiNode node = api_node(call->function->family, (int64_t)struct_value(*given, ARG_NODE_TYPE));
        *given = (Struct){api_layout(node.layout), given->bytes + node.offset, given->argument};
        call->work = node.action;
    }
    call->is_node = true;
    switch (call->work) {
    case API_COPY_NODE: call->work = API_COPY; break;
    case API_MEMSET_NODE: call->work = API_MEMSET; break;
    case API_KERNEL_NODE: call->work = API_LAUNCH; break;
    default: call->is_node = false;
    }
}

static void decode_extents(const Call *call, ApiRole role, unsigned extents[3]) {
    const Struct *given = call_struct_with(call, role);
    if (given)
        memcpy(extents, given->bytes + given->layout->fields[role].offset, 3 * sizeof *extents);
    else if (call_has(call, role))
        memcpy(extents, call->record + call->entry->offsets[call->entry->positions[role]], 3 * sizeof *extents);
}

static void decode_attributes(Call *call) {
    Struct attribute = {api_layout(LAYOUT_LAUNCH_ATTRIBUTE), (const char *)call_operand(call, ARG_ATTRIBUTE_LIST), 0};
    size_t count = attribute.bytes ? call_operand(call, ARG_ATTRIBUTE_COUNT) : 0;
    for (int events = 0; count--; attribute.bytes += attribute.layout->size) {
        ApiAttribute meaning = api_launch_attribute((int64_t)struct_value(attribute, ARG_ATTRIBUTE));
        if (meaning == ATTRIBUTE_RECORDS_EVENT && events < LAUNCH_EVENTS)
            call->launch.events[events++] = struct_value(attribute, ARG_EVENT);
        else if (meaning == ATTRIBUTE_SHARED_MODE)
            call->launch.has_shared_mode = struct_value(attribute, ARG_VALUE) > SHARED_MODE_PORTABLE;
    }
}

static void decode_launch(Call *call) {
    Launch *launch = &call->launch;
    launch->key = call_operand(call, ARG_KERNEL);
    launch->arguments = (void *const *)call_operand(call, ARG_KERNEL_ARGUMENTS);
    launch->packed = packed_arguments((void *const *)call_operand(call, ARG_PACKED_ARGUMENTS));
    launch->shared_bytes = call_operand(call, ARG_SHARED_BYTES);
    decode_extents(call, ARG_GRID, launch->grid);
    decode_extents(call, ARG_BLOCK, launch->block);
    if (call_has(call, ARG_LAUNCH_CONFIG))
        decode_attributes(call);
}

void decode_call(Call *call) {
    if (call->entry->has_structs)
        find_structs(call);
    if (api_is_bookkeeping(call->function))
        decode_node(call);
    call->has_stream = call_has_operand(call, ARG_STREAM) || (call_is_transfer(call) && !call->is_node);
    call->stream_value = call_operand(call, ARG_STREAM);
    if (call->work == API_LAUNCH)
        decode_launch(call);
    else if (call_is_transfer(call))
        decode_transfer(call);
}

uintptr_t decode_kernel_handle(const Entry *entry, const void *record) {
    Call call;
    memset(&call, 0, offsetof(Call, uses));
    call.entry = entry;
    call.function = entry->function;
    call.work = entry->function->action;
    call.record = record;
    decode_call(&call);
    return call.launch.key;
}

static bool is_plain_config(Struct config) {
    if (!config.bytes || struct_value(config, ARG_STREAM) > (uintptr_t)cudaStreamLegacy)
        return false;
    Struct attribute = {api_layout(LAYOUT_LAUNCH_ATTRIBUTE), (const char *)struct_value(config, ARG_ATTRIBUTE_LIST), 0};
    for (size_t count = attribute.bytes ? struct_value(config, ARG_ATTRIBUTE_COUNT) : 0; count--;
         attribute.bytes += attribute.layout->size)
        if (api_launch_attribute((int64_t)struct_value(attribute, ARG_ATTRIBUTE)) == ATTRIBUTE_RECORDS_EVENT)
            return false;
    return true;
}

uintptr_t decode_default_stream_kernel(const Entry *entry, const void *record) {
    int config = (int)entry->positions[ARG_LAUNCH_CONFIG];
    bool is_plain = config < 0
                        ? entry_pointer(entry, record, ARG_STREAM) <= (uintptr_t)cudaStreamLegacy
                        : is_plain_config((Struct){api_layout(entry->function->parameters[config].layout),
                                                   (const char *)entry_pointer(entry, record, ARG_LAUNCH_CONFIG), 0});
    return is_plain && !entry->per_thread ? entry_pointer(entry, record, ARG_KERNEL) : 0;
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

static void decode_array(Call *call, int index) {
    const KernelParameter *parameter = &call->launch.kernel->parameters[index];
    const int64_t *words = (const int64_t *)launch_argument(&call->launch, index);
    size_t dimensions = parameter->size / sizeof *words / 2 - 1;
    /* The first byte of each element stands for one whose size is not known. */
    View view = {(uintptr_t)words[0],
                 parameter->element_size ? parameter->element_size : 1,
                 dimensions,
                 words + 2,
                 words + 2 + dimensions,
                 1};
    Use use = {.touch = {.kernel = true, .mode = parameter->mode, .is_operand = true},
               .argument = (uint16_t)(index + 1)};
    if (call->use_count == CALL_USES || !memory_may_be_tracked(view.address) || !touch_set_view(&use.touch, &view))
        return;
    if (parameter->kind == PARAMETER_INDEXED_ARRAY)
        touch_set_partial(&use.touch);
    call->uses[call->use_count++] = use;
}

void decode_kernel_arguments(Call *call) {
    if (thread_role.operation && thread_role.operation->explains_kernels)
        return;
    for (int i = 0; i < launch_argument_count(&call->launch); i++) {
        ParameterKind kind = call->launch.kernel->parameters[i].kind;
        if (kind == PARAMETER_POINTER)
            add_argument(call, i, launch_value(&call->launch, i), 0);
        else if (kind == PARAMETER_OPAQUE)
            decode_struct(call, i);
        else if (kind >= PARAMETER_ARRAY)
            decode_array(call, i);
    }
}
