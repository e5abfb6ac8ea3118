/* malloc and free: for CUDA memory that is given to free, the size of a copy's host side, and the search for leaks.
 * state/heap.h says what is kept. */
#include "interposer/checks/checks.h"
#include "interposer/common/guest.h"
#include "interposer/hooks/loader/next.h"
#include "interposer/state/heap.h"
#include "interposer/state/modules.h"
#include "interposer/state/process.h"
#include "interposer/state/threads.h"
#include "interposer/state/tracker.h"

#include <dlfcn.h>
#include <malloc.h>

enum { HANDLES_HELD = 256 };

void *__libc_malloc(size_t bytes), __libc_free(void *block);
void *replace_malloc(size_t bytes), replace_free(void *block);

/* Only the C library's blocks are looked into. A sanitizer's allocator would take that for the program's mistake, and
 * it is reached by tail calls, which keep its stacks whole. */
static bool is_plain_heap;

__attribute__((constructor)) static void identify_allocator(void) {
    is_plain_heap = dlsym(RTLD_NEXT, "malloc") == (void *)__libc_malloc;
    const char *owner = module_at((uintptr_t)__libc_malloc).name; /* other allocators define that name too */
    if (!is_plain_heap || dlsym(RTLD_NEXT, "free") != (void *)__libc_free || !owner || strcmp(owner, "libc.so.6") != 0)
        return;
    void *sample = __libc_malloc(1);
    heap_begin(sample);
    __libc_free(sample);
}

static bool is_cudas(size_t bytes) {
    return thread_role.in_call && bytes && bytes < SIZE_MAX - HEAP_SEAL_BYTES;
}

static size_t padded(size_t bytes) {
    return is_cudas(bytes) ? bytes + HEAP_SEAL_BYTES : bytes;
}

static void *adopt(void *block, size_t bytes) {
    if (is_cudas(bytes))
        heap_seal(block);
    else
        heap_note_block(block, bytes);
    return block;
}

/* Whether the C library may have the block. It would crash on CUDA's memory, and hide whatever comes later. */
__attribute__((cold)) static bool check_release(const char *function, const void *block, const void *caller) {
    if (thread_role.in_call || state_is_mine() || modules_is_cuda_code(caller))
        return true;
    KEEP_ERRNO;
    state_lock();
    Allocation *allocation = tracker_memory_at((uintptr_t)block);
    bool is_hosts = !allocation || allocation->space == SPACE_ARRAY;
    if (!is_hosts) {
        is_hosts = check_host_release(function, allocation, (uintptr_t)block);
        tracker_lose(allocation);
    }
    state_unlock();
    return is_hosts;
}

__attribute__((noinline)) static void *allocate(size_t bytes) {
    __auto_type next = NEXT(malloc);
    if (!is_plain_heap)
        return next ? next(bytes) : NULL;
    return adopt(next(padded(bytes)), bytes);
}

__attribute__((hot)) REPLACE(void *, malloc, (size_t bytes)) {
    return heap_ignores_size(bytes) && !thread_role.in_call ? __libc_malloc(bytes) : allocate(bytes);
}

REPLACE(void *, calloc, (size_t count, size_t size)) {
    __auto_type next = NEXT(calloc);
    size_t bytes;
    if (!is_plain_heap || __builtin_mul_overflow(count, size, &bytes))
        return next ? next(count, size) : NULL;
    return adopt(next(1, padded(bytes)), bytes);
}

REPLACE(void *, realloc, (void *block, size_t bytes)) {
    if (memory_may_be_tracked((uintptr_t)block) && !check_release("realloc", block, CALLER))
        return NULL;
    if (!is_plain_heap)
        return NEXT(realloc)(block, bytes);
    heap_before_resize(block);
    return adopt(NEXT(realloc)(block, padded(bytes)), bytes);
}

static void *note_aligned(void *block, size_t bytes) {
    if (is_plain_heap && block && !thread_role.in_call)
        heap_note_block(block, bytes);
    return block;
}

/* C++'s aligned new calls aligned_alloc, and reallocarray calls realloc. */
#define ALIGNED(name, parameters, arguments)                                                                           \
    REPLACE(void *, name, parameters) {                                                                                \
        return is_plain_heap ? note_aligned(NEXT(name) arguments, bytes) : NEXT(name) arguments;                       \
    }

// clang-format off
ALIGNED(aligned_alloc, (size_t alignment, size_t bytes), (alignment, bytes))
ALIGNED(memalign, (size_t alignment, size_t bytes), (alignment, bytes))
ALIGNED(valloc, (size_t bytes), (bytes))
ALIGNED(pvalloc, (size_t bytes), (bytes))
// clang-format on

REPLACE(int, posix_memalign, (void **block, size_t alignment, size_t bytes)) {
    if (!is_plain_heap)
        return NEXT(posix_memalign)(block, alignment, bytes);
    int status = NEXT(posix_memalign)(block, alignment, bytes);
    note_aligned(status == 0 ? *block : NULL, bytes);
    return status;
}

/* A destroyed stream or event keeps its block for a while, or the next one would take its handle and hide a stale use.
 * Returns the block to free now. */
static void *swap_if_handle(void *block) {
    static void *_Atomic held[HANDLES_HELD];
    static atomic_uint count;
    const Thread *thread = thread_role.in_call ? thread_known() : NULL;
    if (!thread || thread->call.released != (uintptr_t)block || thread->call.has_returned ||
        call_has(&thread->call, ARG_POINTER))
        return block;
    return atomic_exchange(&held[count++ % HANDLES_HELD], block);
}

__attribute__((cold)) static void end_loans(void *block) {
    for (Loan *loan = NULL;
         !state_is_mine() && (loan = loan_within((uintptr_t)block, malloc_usable_size(block), loan));) {
        KEEP_ERRNO;
        StackId stack = channel_stack_capture();
        state_lock();
        check_loan_release(loan, stack);
        loan_end(loan, stack);
        state_unlock();
    }
}

static bool may_be_held(void) {
    return atomic_load_explicit(&process.has_resources, memory_order_relaxed) && thread_role.runs_main &&
           !thread_role.in_call;
}

static bool has_loans(void) {
    return atomic_load_explicit(&loan_count, memory_order_relaxed);
}

static void *retire(void *block) {
    if (has_loans() && !thread_role.in_call)
        end_loans(block);
    return heap_before_release(block, may_be_held()) ? swap_if_handle(block) : block;
}

__attribute__((noinline)) static void release(void *block, const void *caller) {
    __auto_type next = NEXT(free);
    if (next && (!memory_may_be_tracked((uintptr_t)block) || check_release("free", block, caller)))
        next(is_plain_heap ? retire(block) : block);
}

__attribute__((hot)) REPLACE(void, free, (void *block)) {
    if (!block)
        return;
    if (!memory_may_be_tracked((uintptr_t)block) && !has_loans() && !may_be_held() && heap_ignores_block(block))
        __libc_free(block);
    else
        release(block, CALLER);
}
