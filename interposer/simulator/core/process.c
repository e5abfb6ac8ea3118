/* The life of CUDA in a process: it starts at the first call, is lost to a child forked after that, and unloads in an
 * exit handler registered at the start, so that objects constructed earlier are destroyed too late, as they really are.
 */
#include "interposer/simulator/core/process.h"

#include "interposer/simulator/core/contexts.h"

#include <errno.h>
#include <stdlib.h>

_Thread_local Thread this_thread;
static _Thread_local int saved_errno;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t progress = PTHREAD_COND_INITIALIZER;
static enum { NOT_STARTED, RUNNING, FORKED, UNLOADED } phase;

void process_lock(void) {
    saved_errno = errno;
    pthread_mutex_lock(&lock);
}

void process_unlock(void) {
    pthread_mutex_unlock(&lock);
    errno = saved_errno;
}

void process_wait(void) {
    pthread_cond_wait(&progress, &lock);
}

void process_wake(void) {
    pthread_cond_broadcast(&progress);
}

static void enter_child(void) {
    phase = FORKED;
    process_unlock();
}

static void unload(void) {
    process_lock();
    phase = UNLOADED;
    process_unlock();
}

cudaError_t process_initialize(void) {
    if (phase == NOT_STARTED) {
        phase = RUNNING;
        pthread_atfork(process_lock, process_unlock, enter_child);
        atexit(unload);
    }
    return phase == FORKED ? cudaErrorInitializationError : phase == UNLOADED ? cudaErrorCudartUnloading : cudaSuccess;
}

static void enter(Needs needs, bool is_driver_call, bool per_thread_default) {
    if (needs == NEEDS_CONTEXT)
        machine_note_simulated_call();
    process_lock();
    this_thread.in_driver_call = is_driver_call;
    this_thread.per_thread_default = per_thread_default;
}

cudaError_t runtime_enter(Needs needs, bool per_thread_default) {
    enter(needs, false, per_thread_default);
    if (needs == NEEDS_NOTHING)
        return cudaSuccess;
    TRY(process_initialize());
    if (needs == NEEDS_DRIVER)
        return cudaSuccess;
    if (this_thread.in_host_function)
        return cudaErrorNotPermitted;
    return needs == NEEDS_CONTEXT ? context_bind() : cudaSuccess;
}

cudaError_t process_initialize_unless_forked(void) {
    return phase == FORKED ? cudaSuccess : process_initialize();
}

void process_start_quietly(void) {
    process_lock();
    (void)process_initialize();
    process_unlock();
}

cudaError_t runtime_leave(cudaError_t status) {
    if (status != cudaSuccess && status != cudaErrorNotReady)
        this_thread.last_error = status;
    process_unlock();
    return status;
}

cudaError_t driver_enter(Needs needs, bool per_thread_default) {
    enter(needs, true, per_thread_default);
    if (needs == NEEDS_NOTHING)
        return cudaSuccess;
    TRY(phase == NOT_STARTED ? cudaErrorInitializationError : process_initialize());
    if (needs == NEEDS_DRIVER)
        return cudaSuccess;
    if (this_thread.in_host_function)
        return cudaErrorNotPermitted;
    return needs == NEEDS_CONTEXT ? context_require() : cudaSuccess;
}

cudaError_t driver_leave(cudaError_t status) {
    process_unlock();
    return status;
}
