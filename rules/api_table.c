/* Turns the rows of rules/api/ into one constant array. A row reads
 *
 *     API(function, action, space, flags, ROLE(parameter), ...)
 *
 * with the enumerators of rules/api.h, less their prefixes. VOID stands for an empty parameter list. A
 * struct with a layout is BY_VALUE(parameter, size, layout) or POINTS_TO(parameter, layout), and a pointer that may be
 * a dummy is UNLESS(role, parameter, condition, decider). */
#include "rules/api.h"

#define SIZED(role, name, size) {#name, ARG_##role, size, LAYOUT_NONE, DUMMY_NEVER}
#define LAID_OUT(role, name, layout) {#name, ARG_##role, 0, LAYOUT_##layout, DUMMY_NEVER}
#define BY_VALUE(name, size, layout) {#name, ARG_STRUCT, size, LAYOUT_##layout, DUMMY_NEVER}
#define UNLESS(role, name, condition, decider) {#name "\0" #decider, ARG_##role, 0, LAYOUT_NONE, DUMMY_IF_##condition}
#define VOID {0}
#define POINTS_TO(name, layout) LAID_OUT(WORD, name, layout)
#define STRUCT(name, size) SIZED(STRUCT, name, size)
#define ELEMENTS(name, size) SIZED(ELEMENTS, name, size)
#define INT(name) SIZED(INT, name, 0)
#define WORD(name) SIZED(WORD, name, 0)
#define OUT(name) SIZED(OUT, name, 0)
#define OUT_POINTER(name) SIZED(OUT_POINTER, name, 0)
#define OUT_PITCH(name) SIZED(OUT_PITCH, name, 0)
#define POINTER(name) SIZED(POINTER, name, 0)
#define DST(name) SIZED(DST, name, 0)
#define SRC(name) SIZED(SRC, name, 0)
#define DST_DEVICE(name) SIZED(DST_DEVICE, name, 0)
#define SRC_DEVICE(name) SIZED(SRC_DEVICE, name, 0)
#define DST_HOST(name) SIZED(DST_HOST, name, 0)
#define SRC_HOST(name) SIZED(SRC_HOST, name, 0)
#define DST_SYMBOL(name) SIZED(DST_SYMBOL, name, 0)
#define SRC_SYMBOL(name) SIZED(SRC_SYMBOL, name, 0)
#define SYMBOL(name) SIZED(SYMBOL, name, 0)
#define SYMBOL_OFFSET(name) SIZED(SYMBOL_OFFSET, name, 0)
#define BYTES(name) SIZED(BYTES, name, 0)
#define HEIGHT(name) SIZED(HEIGHT, name, 0)
#define DST_PITCH(name) SIZED(DST_PITCH, name, 0)
#define SRC_PITCH(name) SIZED(SRC_PITCH, name, 0)
#define KIND(name) SIZED(KIND, name, 0)
#define VALUE(name) SIZED(VALUE, name, 0)
#define HOST_READ(name) SIZED(HOST_READ, name, 0)
#define HOST_WRITE(name) SIZED(HOST_WRITE, name, 0)
#define DEVICE_READ(name) SIZED(DEVICE_READ, name, 0)
#define DEVICE_WRITE(name) SIZED(DEVICE_WRITE, name, 0)
#define SCALAR(name) SIZED(SCALAR, name, 0)
#define FORMAT(name) SIZED(FORMAT, name, 0)
#define SCAN_FORMAT(name) SIZED(SCAN_FORMAT, name, 0)
#define DEVICE(name) SIZED(DEVICE, name, 0)
#define DST_DEVICE_ID(name) SIZED(DST_DEVICE_ID, name, 0)
#define SRC_DEVICE_ID(name) SIZED(SRC_DEVICE_ID, name, 0)
#define OUT_INT(name) SIZED(OUT_INT, name, 0)
#define STREAM(name) SIZED(STREAM, name, 0)
#define OUT_STREAM(name) SIZED(OUT_STREAM, name, 0)
#define EVENT(name) SIZED(EVENT, name, 0)
#define OUT_EVENT(name) SIZED(OUT_EVENT, name, 0)
#define FLAGS(name) SIZED(FLAGS, name, 0)
#define CAPTURE_MODE(name) SIZED(CAPTURE_MODE, name, 0)
#define ATTRIBUTE(name) SIZED(ATTRIBUTE, name, 0)
#define CALLBACK(name) SIZED(CALLBACK, name, 0)
#define USER_DATA(name) SIZED(USER_DATA, name, 0)
#define KERNEL(name) SIZED(KERNEL, name, 0)
#define GRID(name) SIZED(GRID, name, 0)
#define BLOCK(name) SIZED(BLOCK, name, 0)
#define SHARED_BYTES(name) SIZED(SHARED_BYTES, name, 0)
#define KERNEL_ARGUMENTS(name) SIZED(KERNEL_ARGUMENTS, name, 0)
#define PACKED_ARGUMENTS(name) SIZED(PACKED_ARGUMENTS, name, 0)
#define ATTRIBUTE_LIST(name) SIZED(ATTRIBUTE_LIST, name, 0)
#define ATTRIBUTE_COUNT(name) SIZED(ATTRIBUTE_COUNT, name, 0)
#define COUNT(name) SIZED(COUNT, name, 0)
#define DST_LIST(name) SIZED(DST_LIST, name, 0)
#define SRC_LIST(name) SIZED(SRC_LIST, name, 0)
#define BYTES_LIST(name) SIZED(BYTES_LIST, name, 0)
#define CONTEXT(name) SIZED(CONTEXT, name, 0)
#define GRAPH(name) SIZED(GRAPH, name, 0)
#define POOL(name) SIZED(POOL, name, 0)
#define ALLOCATION_TYPE(name) SIZED(ALLOCATION_TYPE, name, 0)

enum {
    ASYNC = API_ASYNC,
    PROBE = API_PROBE,
    RELEASE = API_RELEASE,
    NO_CONTEXT = API_NO_CONTEXT,
    UNSAFE = API_UNSAFE_IN_CAPTURE,
    REMOVED = API_REMOVED,
    NO_STATUS = API_NO_STATUS,
    HOST_HANDLE = API_HOST_HANDLE,
    UNCAPTURABLE = API_UNCAPTURABLE,
    NO_DRIVER = API_NO_DRIVER,
    WORKS_AFTER_FORK = API_WORKS_AFTER_FORK,
    MAY_WAIT = API_MAY_WAIT,
    KEEPS_POINTERS = API_KEEPS_POINTERS,
    HIDDEN_ORDER = API_HIDDEN_ORDER,
    FENCE = API_FENCE,
    EDITS_GRAPH = API_EDITS_GRAPH,
    NEW_CONTEXT = API_NEW_CONTEXT,
    OPAQUE = API_OPAQUE,
    INITIALISES = API_INITIALISES,
    TELLS_SPACE = API_TELLS_SPACE,
    TELLS_CAPTURE = API_TELLS_CAPTURE,
    SIZES_STORAGE = API_SIZES_STORAGE,
    HOST_OUTPUT = API_HOST_OUTPUT,
    ZEROES = API_ZEROES,
    PURE = API_PURE,
    MOVES_BYTES = API_MOVES_BYTES,
};

#define API(name, action, space, flags, ...) {#name, FAMILY, API_##action, SPACE_##space, flags, {__VA_ARGS__}},

static const ApiFunction functions[] = {
#define FAMILY API_RUNTIME
#include "rules/api/runtime.def"
#include "rules/api/runtime_fringe.def"
#include "rules/api/variants.def"
#undef FAMILY
#define FAMILY API_DRIVER
#include "rules/api/driver.def"
#include "rules/api/driver_fringe.def"
#undef FAMILY
#define FAMILY API_LIBRARY
#include "rules/api/libraries.def"
#undef FAMILY
#define FAMILY API_LIBC
#include "rules/api/libc.def"
};

_Static_assert(sizeof functions / sizeof *functions <= API_MAX_FUNCTIONS, "raise API_MAX_FUNCTIONS");

size_t api_count(void) {
    return sizeof functions / sizeof *functions;
}

const ApiFunction *api_at(size_t index) {
    return index < api_count() ? &functions[index] : NULL;
}
