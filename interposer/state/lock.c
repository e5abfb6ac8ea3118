/* A futex with a short spin. A pthread mutex would come back through cudaguard's own hook. */
#include "interposer/state/lock.h"

#include "interposer/common/processor.h"

#include <linux/futex.h>
#include <stdatomic.h>
#include <stddef.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { FREE, HELD, AWAITED };
enum { SPINS = 200 };

static _Alignas(64) atomic_int word;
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
    return atomic_compare_exchange_strong_explicit(&word, &expected, HELD, memory_order_acquire, memory_order_relaxed);
}

void state_lock(void) {
    is_mine = true;
    TELL_SANITIZER(AnnotateIgnoreWritesBegin);

    for (int spin = 0; spin < SPINS; spin++) {
        if (atomic_load_explicit(&word, memory_order_relaxed) == FREE && try_lock())
            return;
        processor_pause();
    }
    while (atomic_exchange_explicit(&word, AWAITED, memory_order_acquire) != FREE)
        syscall(SYS_futex, &word, FUTEX_WAIT_PRIVATE, AWAITED, NULL);
}

void state_unlock(void) {
    if (atomic_exchange_explicit(&word, FREE, memory_order_release) == AWAITED)
        syscall(SYS_futex, &word, FUTEX_WAKE_PRIVATE, 1);
    TELL_SANITIZER(AnnotateIgnoreWritesEnd);
    is_mine = false;
}

bool state_is_mine(void) {
    return is_mine;
}
