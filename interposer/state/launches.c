#include "interposer/state/launches.h"

#include "interposer/state/threads.h"

#include <string.h>

enum { LAUNCHES_KEPT = 32 };

static PastLaunch launches[LAUNCHES_KEPT];
static _Alignas(CACHE_LINE_BYTES) uint64_t launch_count;

static size_t keep_arguments(uintptr_t *words, const Launch *launch) {
    size_t end = 0, room = LAUNCH_WORDS * sizeof *words;
    for (int i = 0; i < launch_argument_count(launch); i++) {
        const KernelParameter *parameter = &launch->kernel->parameters[i];
        if (parameter->offset >= room)
            break;
        size_t size = parameter->size < room - parameter->offset ? parameter->size : room - parameter->offset;
        if (size == sizeof *words)
            memcpy((char *)words + parameter->offset, launch_argument(launch, i), sizeof *words);
        else if (size > sizeof *words)
            memcpy((char *)words + parameter->offset, launch_argument(launch, i), size);
        end = parameter->offset + size;
    }
    return end;
}

void launches_describe(PastLaunch *past, Call *call, Moment moment) {
    past->function = call->function;
    past->kernel = call->launch.kernel;
    past->moment = moment;
    past->stack = call_stack(call);
    past->thread = call->thread->id;
    past->device = call->thread->device;
    past->explained = call->explained;
    past->bytes = keep_arguments(past->arguments, &call->launch);
}

/* A large program has pushed the next slot out of the cache by now, and the unlock would wait for it. */
static PastLaunch *take_slot(size_t bytes_likely) {
    PastLaunch *past = &launches[launch_count++ % LAUNCHES_KEPT];
    for (size_t at = 0; at < bytes_likely; at += CACHE_LINE_BYTES)
        __builtin_prefetch((const char *)&launches[launch_count % LAUNCHES_KEPT] + at, 1);
    return past;
}

void launches_add(Call *call, Moment moment) {
    launches_describe(take_slot(sizeof *launches), call, moment);
}

PastLaunch *launches_add_bare(const Thread *thread, const ApiFunction *function, const Kernel *kernel, Moment moment,
                              StackId stack) {
    PastLaunch *past = take_slot(offsetof(PastLaunch, arguments) + CACHE_LINE_BYTES);
    past->function = function;
    past->kernel = kernel;
    past->moment = moment;
    past->stack = stack;
    past->thread = thread->id;
    past->device = thread->device;
    past->explained = false;
    past->bytes = 0;
    return past;
}

const PastLaunch *launches_back(unsigned age) {
    return age < launch_count && age < LAUNCHES_KEPT ? &launches[(launch_count - 1 - age) % LAUNCHES_KEPT] : NULL;
}
