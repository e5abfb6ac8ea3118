/* A futex with a short spin. A pthread mutex would come back through cudaguard's own hook. */
#include "interposer/state/lock.h"

#include "interposer/common/guest.h"
#include "interposer/common/processor.h"

#include <linux/futex.h>
#include <stdatomic.h>
#include <stddef.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { FREE, HELD, AWAITED };
enum { SPINS = 200 };

static _Alignas(CACHE_LINE_BYTES) atomic_int word;
static _Alignas(CACHE_LINE_BYTES) _Atomic uint64_t version;
static THREAD_LOCAL bool is_mine;

/* A program's ThreadSanitizer sees the C library touch the state but not this lock, and would report a race. */
__attribute__((weak)) void AnnotateIgnoreWritesBegin(const char *file, int line);
__attribute__((weak)) void AnnotateIgnoreWritesEnd(const char *file, int line);

#ifdef __SANITIZE_THREAD__
#define TELL_SANITIZER(annotate)
#else
#define TELL_SANITIZER(annotate) ((annotate) ? annotate(__FILE__, __LINE__) : (void)0)
#endif

static bool try_lock(void) {
    int expected = FREE;
    return atomic_load_explicit(&word, memory_order_relaxed) == FREE &&
           atomic_compare_exchange_strong_explicit(&word, &expected, HELD, memory_order_acquire, memory_order_relaxed);
}

__attribute__((cold, noinline)) static void futex(int operation, int value) {
    KEEP_ERRNO;
    syscall(SYS_futex, &word, operation, value, NULL);
}

__attribute__((noinline)) static void wait_for_lock(void) {
    for (int spin = 0; spin < SPINS; spin++) {
        if (try_lock())
            return;
        processor_pause();
    }
    while (atomic_exchange_explicit(&word, AWAITED, memory_order_acquire) != FREE)
        futex(FUTEX_WAIT_PRIVATE, AWAITED);
}

void state_lock(void) {
    is_mine = true;
    TELL_SANITIZER(AnnotateIgnoreWritesBegin);
    if (!try_lock())
        wait_for_lock();
}

void state_unlock_unchanged(void) {
    if (atomic_exchange_explicit(&word, FREE, memory_order_release) == AWAITED)
        futex(FUTEX_WAKE_PRIVATE, 1);
    TELL_SANITIZER(AnnotateIgnoreWritesEnd);
    is_mine = false;
}

uint64_t state_version(void) {
    return atomic_load_explicit(&version, memory_order_relaxed);
}

void state_unlock(void) {
    atomic_store_explicit(&version, state_version() + 1, memory_order_relaxed);
    state_unlock_unchanged();
}

bool state_is_mine(void) {
    return is_mine;
}
