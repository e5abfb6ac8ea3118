/* Threads, and the ways in which they wait for each other, for cuda-call-in-callback. A thread that is started inside a
 * CUDA call is the driver's, and the program's code runs there only as a callback. On every other thread these
 * functions cost a test or two. */
#include "interposer/checks/checks.h"
#include "interposer/common/guest.h"
#include "interposer/hooks/loader/next.h"
#include "interposer/state/callbacks.h"
#include "interposer/state/modules.h"

#include <linux/futex.h>
#include <semaphore.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <threads.h>

/* The condition, semaphore or futex that a callback signalled last. */
static const void *_Atomic signalled;

static bool is_in_callback(const void *caller) {
    return thread_role.is_drivers && !thread_role.in_call && !state_is_mine() && !modules_is_cuda_code(caller);
}

typedef struct {
    void *(*routine)(void *);
    void *argument;
    bool is_drivers;
} Start;

static void *start_thread(void *context) {
    Start start = *(Start *)context;
    free(context);
    thread_role.is_drivers = start.is_drivers;
    thread_role.was_started_by_callback = !start.is_drivers;
    return start.routine(start.argument);
}

REPLACE(int, pthread_create,
        (pthread_t * thread, const pthread_attr_t *attributes, void *(*routine)(void *), void *argument)) {
    bool is_drivers = thread_role.in_call || modules_is_cuda_code(routine);
    Start *start = is_drivers || thread_role.is_drivers ? malloc(sizeof *start) : NULL;
    if (!start)
        return NEXT(pthread_create)(thread, attributes, routine, argument);
    *start = (Start){routine, argument, is_drivers};
    int result = NEXT(pthread_create)(thread, attributes, start_thread, start);
    if (result != 0)
        free(start);
    return result;
}

/* ISO C's threads do not go through the exported POSIX functions. Their routines return an int, in the same register.
 */
REPLACE(int, thrd_create, (pthread_t * thread, void *(*routine)(void *), void *argument)) {
    Start *start = thread_role.is_drivers ? malloc(sizeof *start) : NULL;
    if (!start)
        return NEXT(thrd_create)(thread, routine, argument);
    *start = (Start){routine, argument, false};
    int result = NEXT(thrd_create)(thread, start_thread, start);
    if (result != thrd_success)
        free(start);
    return result;
}

static void begin_wait(Wait *wait) {
    KEEP_ERRNO;
    wait->stack = channel_stack_capture();
    state_lock();
    callbacks_begin_wait(wait);
    check_callback_wait();
    state_unlock();
}

static void end_wait(const Wait *wait) {
    KEEP_ERRNO;
    state_lock();
    callbacks_end_wait(wait);
    state_unlock();
}

typedef int Joiner(pthread_t thread, void *value);

static int join(pthread_t thread, void *value, Joiner *next, const void *caller) {
    if (!is_in_callback(caller))
        return next(thread, value);
    Wait wait = {WAIT_JOIN, .joined = thread};
    begin_wait(&wait);
    int result = next(thread, value);
    end_wait(&wait);
    return result;
}

REPLACE(int, pthread_join, (pthread_t thread, void *value)) {
    return join(thread, value, NEXT(pthread_join), CALLER);
}

REPLACE(int, thrd_join, (pthread_t thread, void *value)) {
    return join(thread, value, NEXT(thrd_join), CALLER);
}

typedef int Locker(pthread_mutex_t *mutex);

/* Out of line, since the driver takes dozens of locks for each launch. */
__attribute__((noinline)) static int lock_on_drivers_thread(pthread_mutex_t *mutex, Locker *next, const void *caller) {
    if (!is_in_callback(caller) || !callbacks_owner_of(mutex))
        return next(mutex);

    Wait wait = {WAIT_LOCK, .lock = mutex};
    begin_wait(&wait);
    int result = next(mutex);
    end_wait(&wait);
    return result;
}

__attribute__((hot)) REPLACE(int, pthread_mutex_lock, (pthread_mutex_t * mutex)) {
    Locker *next = NEXT(pthread_mutex_lock);
    return thread_role.is_drivers ? lock_on_drivers_thread(mutex, next, CALLER) : next(mutex);
}

REPLACE(int, mtx_lock, (pthread_mutex_t * mutex)) {
    Locker *next = NEXT(mtx_lock);
    return thread_role.is_drivers ? lock_on_drivers_thread(mutex, next, CALLER) : next(mutex);
}

static void note_waking(const void *object) {
    if (object == atomic_load_explicit(&signalled, memory_order_relaxed) && !thread_role.in_call && !state_is_mine()) {
        thread_role.was_woken_by_callback = true;
        thread_role.has_signalled = false;
        signalled = NULL;
    }
}

/* A thread that signals may be letting the callback go. */
static void note_signal(const void *object, const void *caller) {
    if (is_in_callback(caller))
        signalled = object;
    else if (!thread_role.in_call && !state_is_mine())
        thread_role.has_signalled = true;
}

#define WAIT_FOR(object, waiting)                                                                                      \
    __extension__({                                                                                                    \
        Wait wait = {.kind = WAIT_CONDITION};                                                                          \
        bool is_callback = is_in_callback(CALLER);                                                                     \
        if (is_callback)                                                                                               \
            begin_wait(&wait);                                                                                         \
        __auto_type result = (waiting);                                                                                \
        if (is_callback)                                                                                               \
            end_wait(&wait);                                                                                           \
        else                                                                                                           \
            note_waking(object);                                                                                       \
        result;                                                                                                        \
    })

/* Each takes the object first, and at most three more words. */
#define WAIT(name)                                                                                                     \
    REPLACE(int, name, (void *object, long b, long c, long d)) {                                                       \
        return WAIT_FOR(object, NEXT(name)(object, b, c, d));                                                          \
    }

// clang-format off
WAIT(pthread_cond_wait)
WAIT(pthread_cond_timedwait)
WAIT(pthread_cond_clockwait)
WAIT(cnd_wait)
WAIT(cnd_timedwait)
WAIT(sem_wait)
WAIT(sem_timedwait)
WAIT(sem_clockwait)
// clang-format on

#define SIGNAL(name)                                                                                                   \
    REPLACE(int, name, (void *object)) {                                                                               \
        note_signal(object, CALLER);                                                                                   \
        return NEXT(name)(object);                                                                                     \
    }

SIGNAL(pthread_cond_signal)
SIGNAL(pthread_cond_broadcast)
SIGNAL(cnd_signal)
SIGNAL(cnd_broadcast)
SIGNAL(sem_post)

/* C++'s futures, latches and atomic waits use the futex system call. */
REPLACE(long, syscall, (long number, void *object, long operation, long c, long d, long e, long f)) {
    int command = number == SYS_futex ? (int)operation & FUTEX_CMD_MASK : -1;
    if (command == FUTEX_WAIT || command == FUTEX_WAIT_BITSET)
        return WAIT_FOR(object, NEXT(syscall)(number, object, operation, c, d, e, f));
    if (command == FUTEX_WAKE)
        note_signal(object, CALLER);
    return NEXT(syscall)(number, object, operation, c, d, e, f);
}
