#include "interposer/checks/words.h"

#include "interposer/common/demangle.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    char *text;
    size_t capacity;
} Writer;

__attribute__((format(printf, 2, 3))) static void append(Writer writer, const char *format, ...) {
    size_t used = strlen(writer.text);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(writer.text + used, writer.capacity - used, format, arguments);
    va_end(arguments);
}

Phrase phrase(const char *format, ...) {
    Phrase made;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(made.text, sizeof made.text, format, arguments);
    va_end(arguments);
    return made;
}

const char *copy_kind_name(int kind) {
    static const char *const names[] = {"cudaMemcpyHostToHost", "cudaMemcpyHostToDevice", "cudaMemcpyDeviceToHost",
                                        "cudaMemcpyDeviceToDevice", "cudaMemcpyDefault"};
    return (unsigned)kind < sizeof names / sizeof *names ? names[kind] : "an invalid kind";
}

static void append_extents(Writer writer, const unsigned extents[3]) {
    if (extents[1] == 1 && extents[2] == 1)
        append(writer, "%u, ", extents[0]);
    else
        append(writer, "(%u, %u, %u), ", extents[0], extents[1], extents[2]);
}

static void append_kernel_argument(Writer writer, const Launch *launch, int index) {
    const KernelParameter *parameter = &launch->kernel->parameters[index];
    union {
        uint64_t word;
        int32_t integer;
        float single;
        double real;
    } value = {launch_value(launch, index)};
    if (parameter->kind == PARAMETER_REAL && parameter->size == sizeof value.single)
        append(writer, "%g", value.single);
    else if (parameter->kind == PARAMETER_REAL && parameter->size == sizeof value.real)
        append(writer, "%g", value.real);
    else if (parameter->kind == PARAMETER_INTEGER)
        append(writer, "%" PRId64, parameter->size == sizeof value.integer ? value.integer : (int64_t)value.word);
    else if (parameter->size <= sizeof value.word)
        append(writer, "0x%" PRIx64, value.word);
    else
        append(writer, "{%u bytes}", parameter->size);
}

static void append_launch(Writer writer, const Call *call) {
    const Launch *launch = &call->launch;
    append(writer, "%s<<<", launch->kernel ? launch->kernel->name : call->function->name);
    append_extents(writer, launch->grid);
    append_extents(writer, launch->block);
    append(writer, "%zu, 0x%" PRIxPTR ">>>(", launch->shared_bytes, call->stream_value);
    for (int i = 0; i < launch_argument_count(launch); i++) {
        append(writer, "%s", i ? ", " : "");
        append_kernel_argument(writer, launch, i);
    }
    append(writer, ")");
}

static void append_parameter(Writer writer, const Call *call, int position) {
    uint64_t value = call_value_at(call, position);
    switch (call->function->parameters[position].role) {
    case ARG_KIND: append(writer, "%s", copy_kind_name((int)value)); break;
    case ARG_STRUCT: append(writer, "{%u bytes}", call->entry->sizes[position]); break;
    case ARG_BYTES:
    case ARG_ELEMENTS:
    case ARG_HEIGHT:
    case ARG_DST_PITCH:
    case ARG_SRC_PITCH:
    case ARG_SYMBOL_OFFSET: append(writer, "%" PRIu64, value); break;
    case ARG_OUT_POINTER:
    case ARG_OUT_STREAM:
    case ARG_OUT_EVENT:
        append(writer, "0x%" PRIx64, value);
        if (call->has_returned && call->status == 0)
            append(writer, " -> 0x%" PRIxPTR, call_result_at(call, position));
        break;
    default:
        if (call->entry->sizes[position] < sizeof value)
            append(writer, "%d", (int)value);
        else
            append(writer, "0x%" PRIx64, value);
    }
}

void describe_call(char *text, size_t capacity, const Call *call) {
    Writer writer = {text, capacity};
    *text = '\0';
    if (call_does(call, API_LAUNCH)) {
        append_launch(writer, call);
        return;
    }
    append(writer, "%s(", call->function->name);
    for (int i = 0; i < call->entry->parameter_count; i++) {
        append(writer, "%s%s=", i ? ", " : "", call->function->parameters[i].name);
        append_parameter(writer, call, i);
    }
    append(writer, ")");
}

const char *space_text(const Allocation *allocation) {
    if (allocation->source == SOURCE_REGISTERED)
        return "registered host memory";
    switch (allocation->space) {
    case SPACE_PINNED: return "pinned host memory";
    case SPACE_MANAGED: return "managed memory";
    case SPACE_ARRAY: return "a CUDA array";
    default: return "device memory";
    }
}

const char *kind_text(ResourceKind kind) {
    static const char *const kinds[] = {[RESOURCE_STREAM] = "a stream",
                                        [RESOURCE_EVENT] = "an event",
                                        [RESOURCE_GRAPH] = "a graph",
                                        [RESOURCE_TEXTURE] = "a texture object",
                                        [RESOURCE_SURFACE] = "a surface object",
                                        [RESOURCE_CONTEXT] = "a context"};
    return kinds[kind];
}

Phrase resource_text(const Resource *resource) {
    const Allocation *allocation = (const Allocation *)resource;
    Phrase device = resource->device == ANY_DEVICE ? (Phrase){""} : phrase(" on device %d", resource->device);
    if (resource->kind != RESOURCE_MEMORY)
        return phrase("%s%s", kind_text(resource->kind), device.text);
    if (allocation->space == SPACE_ARRAY)
        return phrase("%s%s", space_text(allocation), device.text);
    return phrase("%s (%zu bytes%s)", space_text(allocation), memory_used(allocation),
                  allocation->space == SPACE_DEVICE ? device.text : "");
}

Phrase work_text(const Call *call) {
    bool is_kernel = call->work == API_LAUNCH && call->launch.kernel;
    return is_kernel ? phrase("kernel '%s'", call->launch.kernel->name) : phrase("%s", call->function->name);
}

Phrase field_text(const Use *use) {
    return use->touch.in_field ? phrase(", in its field at offset %u,", use->field) : (Phrase){""};
}

static Phrase index_text(const unsigned index[3]) {
    return index[1] || index[2] ? phrase("(%u, %u, %u)", index[0], index[1], index[2]) : phrase("%u", index[0]);
}

Phrase thread_text(const Actor *actor) {
    return phrase("thread %s of block %s", index_text(actor->thread).text, index_text(actor->block).text);
}

Phrase variable_name(const char *symbol) {
    char *whole = strncmp(symbol, "_Z", 2) == 0 ? __cxa_demangle(symbol, NULL, NULL, NULL) : NULL;
    const char *last = whole ? strrchr(whole, ':') : NULL;
    Phrase name = phrase("%s", last ? last + 1 : whole ? whole : symbol);
    free(whole);
    return name;
}
