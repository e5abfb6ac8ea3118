#include "interposer/state/call.h"

#include "interposer/state/threads.h"

uintptr_t call_result_at(const Call *call, int position) {
    const char *place = (const char *)call_value_at(call, position);
    return place ? load_word(place, sizeof(uintptr_t)) : 0;
}

uintptr_t call_result(const Call *call, ApiRole role) {
    return call_has(call, role) ? call_result_at(call, call->entry->positions[role]) : 0;
}

StackId call_stack(Call *call) {
    if (!call->stack)
        call->stack = channel_stack_capture();
    return call->stack;
}

int call_device(const Call *call) {
    return call->sees_one_gpu ? ANY_DEVICE : call->thread->device;
}

bool call_frees(const Call *call, const Allocation *allocation) {
    MemorySpace space = allocation->space == SPACE_MANAGED ? SPACE_DEVICE : allocation->space;
    if (call_value(call, ARG_POINTER) != memory_start(allocation))
        return false;
    if (call_does(call, API_UNREGISTER))
        return allocation->source == SOURCE_REGISTERED;
    if (allocation->source == SOURCE_STREAM_ORDERED || allocation->source == SOURCE_GRAPH)
        return call->function->space == SPACE_DEVICE;
    return allocation->source == SOURCE_ALLOCATED && space == call->function->space;
}
