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

/* A library's function that works on the arrays at these addresses: it writes the first and reads the others. `name`
 * lasts until it ends. */
EXPORT(void, cudaguard_python_begin, (const char *name, const uintptr_t *addresses, int count)) {
    Operator *open = operator_begin(name, name);
    state_lock();
    for (int i = 0; open && i < count; i++) {
        const Allocation *block = memory_block_at(addresses[i]);
        uintptr_t end = memory_is_frameworks(block) ? memory_start(block) + memory_used(block) : 0;
        Touch touch = {addresses[i], end > addresses[i] ? end - addresses[i] : 0,
                       .mode = i ? TOUCH_READS : TOUCH_WRITES, .extent = EXTENT_SOMEWHERE};
        operator_add(open, touch, (Origin){0});
    }
    state_unlock();
}

EXPORT(void, cudaguard_python_end, (const char *name)) {
    Operator *open = operator_ending(name);
    if (open)
        operator_end(open);
}
