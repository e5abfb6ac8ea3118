#include "interposer/state/threads.h"

#include "interposer/state/storage.h"

#include <sys/syscall.h>
#include <unistd.h>

THREAD_LOCAL ThreadRole thread_role;
static THREAD_LOCAL Thread *self;

static Thread *threads;
static pthread_key_t end_of_thread;
static pthread_once_t key_made = PTHREAD_ONCE_INIT;

static void forget_thread(void *record) {
    Thread *thread = record;
    state_lock();
    for (int device = 0; device < MAX_DEVICES; device++) {
        Handle *stream = handle_find((uintptr_t)&thread->default_streams[device], RESOURCE_STREAM);
        if (stream)
            handle_forget(stream);
    }
    Thread **link = &threads;
    while (*link != thread)
        link = &(*link)->next;
    *link = thread->next;
    storage_give(thread, sizeof *thread);
    state_unlock();
    self = NULL;
}

static void make_key(void) {
    pthread_key_create(&end_of_thread, forget_thread);
}

Thread *thread_self(void) {
    if (self)
        return self;
    pthread_once(&key_made, make_key);
    state_lock();
    self = storage_take(sizeof *self);
    self->handle = pthread_self();
    self->id = (int)syscall(SYS_gettid);
    self->is_main = self->id == getpid();
    self->next = threads;
    threads = self;
    state_unlock();
    pthread_setspecific(end_of_thread, self);
    return self;
}

Thread *thread_known(void) {
    return self;
}

int thread_device(void) {
    return self ? self->device : 0;
}

Thread *thread_first(void) {
    return threads;
}

void threads_forget_others(void) {
    threads = self;
    if (self) {
        self->next = NULL;
        self->id = (int)syscall(SYS_gettid);
    }
}
