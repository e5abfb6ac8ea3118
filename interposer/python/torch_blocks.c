/* PyTorch's blocks. Its allocator reports each to a function that is replaced here. */
#include "interposer/hooks/loader/next.h"
#include "interposer/python/torch.h"
#include "interposer/state/deferred.h"
#include "interposer/state/lock.h"
#include "interposer/state/process.h"
#include "interposer/state/tracker.h"

#include <dlfcn.h>

#define REPORT_BLOCK "_ZN3c1027reportMemoryUsageToProfilerEPvlmmNS_6DeviceE"

enum { DEVICE_CUDA = 1 };

THREAD_LOCAL uintptr_t torch_newest_block;

__attribute__((noinline)) static void track_block(uintptr_t block, int64_t bytes, bool is_idle) {
    KEEP_ERRNO;
    if (!is_idle)
        torch_keep_observing();
    StackId stack = is_idle ? 0 : channel_stack_capture();
    state_lock();
    if (bytes <= 0)
        tracker_release_block(block, stack);
    else if (is_idle)
        deferred_add_now(block, (size_t)bytes);
    else
        tracker_add_block(POOL_PYTORCH, torch_newest_block = block, (size_t)bytes, stack);
    state_unlock();
}

static void note_block(uintptr_t block, int64_t bytes) {
    bool is_idle = atomic_load_explicit(&process.skips_operators, memory_order_relaxed);
    if (!(bytes > 0 ? is_idle && deferred_add(block, (size_t)bytes) : deferred_release(block)) && !state_is_mine())
        track_block(block, bytes, is_idle);
}

typedef void ReportBlock(void *block, int64_t bytes, size_t allocated, size_t reserved, uint16_t device);

/* Python loads libc10 where RTLD_NEXT does not look. */
__attribute__((cold, noinline)) static ReportBlock *find_report_block(void) {
    KEEP_ERRNO;
    char path[PATH_MAX];
    void *next = dlsym(RTLD_NEXT, REPORT_BLOCK);
    void *library = !next && next_loaded_library("libc10", ".so", path) ? dlopen(path, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    next = library ? dlsym(library, REPORT_BLOCK) : next;
    (void)dlerror();
    return next;
}

__attribute__((hot)) EXPORT_AS(REPORT_BLOCK, void, report_block,
                               (void *block, int64_t bytes, size_t allocated, size_t reserved, uint16_t device)) {
    static ReportBlock *_Atomic next;
    if (!next)
        next = find_report_block();
    if ((uint8_t)device == DEVICE_CUDA && torch_is_attached)
        note_block((uintptr_t)block, bytes);
    if (next)
        next(block, bytes, allocated, reserved, device);
}
