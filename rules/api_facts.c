/* What CUDA does, where that depends on a call's arguments. The sources are "API synchronization behavior" in the
 * runtime's manual and the headers; the rest was measured on an H200 with CUDA 13.0, and tests/e2e/conformance holds
 * the waits and the captures to a card. */
#include "rules/api.h"

static bool is_on_host(MemorySpace space) {
    return space == SPACE_HOST || space == SPACE_PINNED;
}

static bool is_on_device(MemorySpace space) {
    return space == SPACE_DEVICE || space == SPACE_ARRAY;
}

static ApiReturn asynchronous_copy_return(MemorySpace to, MemorySpace from) {
    if (to == SPACE_HOST || (is_on_host(to) && is_on_host(from)))
        return RETURNS_DONE;
    if (to == SPACE_UNKNOWN || from == SPACE_UNKNOWN)
        return RETURNS_UNKNOWN;
    return from == SPACE_HOST ? RETURNS_STAGED : RETURNS_AT_ONCE;
}

static ApiReturn plain_copy_return(MemorySpace to, MemorySpace from) {
    if (is_on_host(to) || to == SPACE_MANAGED || from == SPACE_PINNED || from == SPACE_MANAGED)
        return RETURNS_DONE;
    if (to == SPACE_UNKNOWN || from == SPACE_UNKNOWN)
        return RETURNS_UNKNOWN;
    return from == SPACE_HOST ? RETURNS_STAGED_IN_ORDER : RETURNS_AT_ONCE;
}

ApiReturn api_transfer_return(const ApiFunction *function, MemorySpace to, MemorySpace from) {
    bool is_asynchronous = function->flags & API_ASYNC;
    if (function->flags & API_FENCE)
        return RETURNS_AT_ONCE;
    if (function->action == API_COPY)
        return is_asynchronous ? asynchronous_copy_return(to, from) : plain_copy_return(to, from);
    if (is_asynchronous || is_on_device(to))
        return RETURNS_AT_ONCE;
    return to == SPACE_UNKNOWN ? RETURNS_UNKNOWN : RETURNS_DONE;
}

bool api_library_enqueues(const ApiFunction *function) {
    return function->family == API_LIBRARY && !(function->flags & (API_MAY_WAIT | API_KEEPS_POINTERS)) &&
           (api_position(function, ARG_DEVICE_READ) >= 0 || api_position(function, ARG_DEVICE_WRITE) >= 0);
}

bool api_starts_driver(const ApiFunction *function) {
    return function->family != API_LIBC && !(function->flags & API_NO_DRIVER);
}

bool api_fails_after_fork(const ApiFunction *function) {
    return api_starts_driver(function) && !(function->flags & API_WORKS_AFTER_FORK);
}

bool api_survives_reset(const ApiFunction *creator) {
    return creator->action == API_ALLOCATE && creator->flags & API_ASYNC;
}

static bool waits_for_captured_work(const ApiFunction *function, ApiCaptureCall call) {
    switch (function->action) {
    case API_SYNC_DEVICE: return true;
    case API_SYNC_EVENT:
    case API_QUERY_EVENT:
    case API_ELAPSED_TIME: return call.has_captured_event;
    case API_SYNC_STREAM:
    case API_QUERY_STREAM: return call.in_captured_stream || call.in_legacy_stream;
    case API_COPY:
    case API_MEMSET: return call.in_legacy_stream;
    default: return call.in_legacy_stream && function->flags & API_ASYNC;
    }
}

ApiCaptureFault api_capture_fault(const ApiFunction *function, ApiCaptureCall call) {
    bool is_stream_ordered_memory =
        function->flags & API_ASYNC && (function->action == API_ALLOCATE || function->action == API_FREE);
    if (waits_for_captured_work(function, call))
        return CAPTURE_CANNOT_WAIT;
    if (call.in_captured_stream &&
        (function->flags & API_UNCAPTURABLE || (is_stream_ordered_memory && call.frees_older_memory)))
        return CAPTURE_CANNOT_RECORD;
    bool is_unsafe = function->flags & API_UNSAFE_IN_CAPTURE || (is_stream_ordered_memory && call.in_other_stream);
    return is_unsafe && call.is_restricted ? CAPTURE_MODE_FORBIDS : CAPTURE_ALLOWS;
}

MemorySpace api_pool_space(int64_t allocation_type, int64_t location_type) {
    enum { PINNED = 1, MANAGED };
    enum { DEVICE = 1, HOST, HOST_NUMA, HOST_NUMA_CURRENT, INVISIBLE, LOCALITY_DOMAIN };
    if (allocation_type != PINNED)
        return allocation_type == MANAGED ? SPACE_MANAGED : SPACE_UNKNOWN;
    if (location_type == DEVICE || location_type == LOCALITY_DOMAIN)
        return SPACE_DEVICE;
    return location_type >= HOST && location_type < INVISIBLE ? SPACE_PINNED : SPACE_UNKNOWN;
}

ApiRole api_typed_side(int64_t type, bool is_destination) {
    enum { HOST = 1, DEVICE, ARRAY, UNIFIED };
    switch (type) {
    case HOST: return is_destination ? ARG_DST_HOST : ARG_SRC_HOST;
    case DEVICE: return is_destination ? ARG_DST_DEVICE : ARG_SRC_DEVICE;
    case ARRAY: return is_destination ? ARG_DST_ARRAY : ARG_SRC_ARRAY;
    case UNIFIED: return is_destination ? ARG_DST : ARG_SRC;
    default: return ARG_NONE;
    }
}

/* A type that is not known here may order anything. */
ApiNode api_node(ApiFamily family, int64_t type) {
    enum { KERNEL, COPY, MEMSET, HOST, EMPTY = 5, ALLOCATION = 10, FREE };
    enum { UNION_OFFSET = 16, COPY_OFFSET = 32 };
    switch (type) {
    case KERNEL: return (ApiNode){API_KERNEL_NODE, LAYOUT_KERNEL_NODE, UNION_OFFSET};
    case COPY:
        return (ApiNode){API_COPY_NODE, family == API_DRIVER ? LAYOUT_DRIVER_COPY_3D : LAYOUT_COPY_3D, COPY_OFFSET};
    case MEMSET: return (ApiNode){API_MEMSET_NODE, LAYOUT_MEMSET_NODE, UNION_OFFSET};
    case HOST: return (ApiNode){API_ORDERING_NODE, LAYOUT_HOST_NODE, UNION_OFFSET};
    case ALLOCATION: return (ApiNode){API_OTHER, LAYOUT_ALLOCATION_NODE, UNION_OFFSET};
    case EMPTY:
    case FREE: return (ApiNode){API_OTHER, LAYOUT_NONE, 0};
    default: return (ApiNode){API_ORDERING_NODE, LAYOUT_NONE, 0};
    }
}

ApiAttribute api_launch_attribute(int64_t id) {
    enum { PROGRAMMATIC_EVENT = 7, LAUNCH_COMPLETION_EVENT = 12, SHARED_MEMORY_MODE = 18 };
    if (id == PROGRAMMATIC_EVENT || id == LAUNCH_COMPLETION_EVENT)
        return ATTRIBUTE_RECORDS_EVENT;
    return id == SHARED_MEMORY_MODE ? ATTRIBUTE_SHARED_MODE : ATTRIBUTE_OTHER;
}

ApiAttribute api_function_attribute(ApiFamily family, int64_t id) {
    enum { MAX_DYNAMIC_SHARED_BYTES = 8 };
    if (id == (family == API_DRIVER ? API_DRIVER_SHARED_MODE : API_RUNTIME_SHARED_MODE))
        return ATTRIBUTE_SHARED_MODE;
    return id == MAX_DYNAMIC_SHARED_BYTES ? ATTRIBUTE_SHARED_LIMIT : ATTRIBUTE_OTHER;
}

bool api_is_dummy(const ApiParameter *parameter, int64_t value) {
    if (parameter->dummy == DUMMY_IF_NO_VECTORS)
        return value == 'N' || value == 'n' || value == 'O' || value == 'o';
    return parameter->dummy != DUMMY_NEVER && value == 0;
}
