/* What the package _cudaguard calls, through ctypes. frames.c, start.c and torch.c have their own. */
#include "interposer/common/export.h"
#include "interposer/python/operators.h"
#include "interposer/state/address_space.h"
#include "interposer/state/lock.h"
#include "interposer/state/tracker.h"

EXPORT(ssize_t, cudaguard_python_read, (void *copy, uintptr_t address, size_t bytes)) {
    return address_read(copy, address, bytes);
}

EXPORT(const char *, cudaguard_python_verdict, (const char *test)) {
    return channel_ask_verdict(test);
}

EXPORT(void, cudaguard_python_allocated, (uintptr_t block, size_t bytes, size_t used)) {
    StackId stack = channel_stack_capture();
    state_lock();
    tracker_add_block(POOL_CUPY, block, bytes, stack);
    tracker_trim_block(block, used);
    state_unlock();
}

EXPORT(void, cudaguard_python_released, (uintptr_t block)) {
    StackId stack = channel_stack_capture();
    state_lock();
    tracker_release_block(block, stack);
    state_unlock();
}

/* Each parameter is three bytes: its ParameterKind, its TouchMode and the size of its elements. */
EXPORT(void, cudaguard_python_declare, (const char *kernel, const uint8_t (*parameters)[3], int count)) {
    KernelParameter declared[KERNEL_PARAMETERS];
    for (int i = 0; i < count && i < KERNEL_PARAMETERS; i++)
        declared[i] =
            (KernelParameter){.kind = parameters[i][0], .mode = parameters[i][1], .element_size = parameters[i][2]};
    state_lock();
    kernel_declare(kernel, declared, count);
    state_unlock();
}

static void add_array(Operator *open, uintptr_t address, TouchMode mode) {
    state_lock();
    const Allocation *block = memory_block_at(address);
    uintptr_t end = memory_is_frameworks(block) ? memory_start(block) + memory_used(block) : 0;
    state_unlock();
    operator_add(open, (Touch){address, end > address ? end - address : 0, .mode = mode, .extent = EXTENT_SOMEWHERE},
                 (Origin){0});
}

/* A library's function that reads the arrays at these addresses. `name` lasts until it ends. */
EXPORT(void, cudaguard_python_begin, (const char *name, const uintptr_t *inputs, int count)) {
    Operator *open = operator_begin(name, name);
    for (int i = 0; open && i < count; i++)
        add_array(open, inputs[i], TOUCH_READS);
}

/* `result` is 0 if it failed. */
EXPORT(void, cudaguard_python_end, (const char *name, uintptr_t result)) {
    Operator *open = operator_ending(name);
    if (open && result)
        add_array(open, result, TOUCH_WRITES);
    if (open)
        operator_end(open);
}
