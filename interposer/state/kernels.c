#include "interposer/state/kernels.h"

#include "interposer/state/driver.h"
#include "interposer/state/storage.h"

#include <stdatomic.h>

typedef struct {
    Range range;
    unsigned epoch;
    Kernel *kernel;
} Key;

static RangeMap keys;
static atomic_uint epoch;

bool kernel_describe(Kernel *kernel, uintptr_t handle, const char *symbol) {
    const char *name = driver_kernel_name(handle);
    if (!name && !symbol)
        return false;
    *kernel = (Kernel){.handle = handle};
    size_t offset, size;
    DriverAnswer answer = DRIVER_YES;
    while (kernel->parameter_count < KERNEL_PARAMETERS &&
           (answer = driver_kernel_parameter(handle, (size_t)kernel->parameter_count, &offset, &size)) == DRIVER_YES)
        kernel->parameters[kernel->parameter_count++] = (KernelParameter){.offset = offset, .size = size};
    kernel->lacks_sizes = answer == DRIVER_CANNOT_SAY;
    kernel_read_name(kernel, name ? name : symbol);
    return true;
}

const Kernel *kernel_find(uintptr_t key) {
    const Key *found = (Key *)range_at(&keys, key);
    return found && found->epoch == epoch ? found->kernel : NULL;
}

static bool is_same(const Kernel *kernel, const Kernel *other) {
    bool same = kernel->handle == other->handle && kernel->name_hash == other->name_hash &&
                kernel->parameter_count == other->parameter_count;
    for (int i = 0; same && i < kernel->parameter_count; i++)
        same = kernel->parameters[i].size == other->parameters[i].size;
    return same;
}

const Kernel *kernel_add(uintptr_t key, const Kernel *kernel) {
    Key *found = (Key *)range_at(&keys, key);
    if (!found) {
        found = storage_take(sizeof *found);
        found->range = (Range){.start = key, .size = 1};
        range_insert(&keys, &found->range);
    }
    if (!found->kernel || !is_same(found->kernel, kernel)) {
        found->kernel = storage_take(sizeof *kernel);
        *found->kernel = *kernel;
    }
    found->epoch = epoch;
    return found->kernel;
}

void kernels_invalidate(void) {
    epoch++;
}

unsigned kernels_epoch(void) {
    return epoch;
}
