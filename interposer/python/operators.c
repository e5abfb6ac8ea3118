#include "interposer/python/operators.h"

#include "interposer/checks/checks.h"
#include "interposer/common/guest.h"
#include "interposer/state/threads.h"
#include "interposer/state/tracker.h"

#include <stdlib.h>

enum { DEEPEST = 32, OPERANDS = 4096 };

typedef struct {
    int depth;
    Operator open[DEEPEST];
    Touch touches[OPERANDS];
    Origin origins[OPERANDS];
} Nest;

static THREAD_LOCAL Nest *nest;
static pthread_key_t end_of_thread;

static void free_nest(void *own) {
    free(own);
    nest = NULL;
}

static void make_key(void) {
    pthread_key_create(&end_of_thread, free_nest);
}

static Nest *own_nest(void) {
    static pthread_once_t key_made = PTHREAD_ONCE_INIT;
    if (!nest && (nest = calloc(1, sizeof *nest))) {
        pthread_once(&key_made, make_key);
        pthread_setspecific(end_of_thread, nest);
    }
    return nest;
}

Operator *operator_begin(const void *token, const char *name) {
    if (!own_nest() || nest->depth == DEEPEST)
        return NULL;
    const Operation *outer = nest->depth ? &nest->open[nest->depth - 1].operation : NULL;
    int used = outer ? (int)(outer->touches - nest->touches) + outer->count : 0;
    Operator *open = &nest->open[nest->depth++];
    *open = (Operator){.operation = {.name = name, .touches = nest->touches + used},
                       .origins = nest->origins + used,
                       .token = token,
                       .room = OPERANDS - used,
                       .is_nested = outer};
    thread_role.operation = &open->operation;
    return open;
}

Operator *operator_ending(const void *token) {
    return nest && nest->depth && nest->open[nest->depth - 1].token == token ? &nest->open[nest->depth - 1] : NULL;
}

void operator_add(Operator *open, Touch touch, Origin origin) {
    static atomic_bool has_said_so;
    if (open->operation.count == open->room) {
        if (!atomic_exchange(&has_said_so, true))
            channel_remark("only the first %d tensors of %s were followed", OPERANDS, open->operation.name);
        return;
    }
    touch.kernel = touch.is_operand = true;
    open->origins[open->operation.count] = origin;
    open->operation.touches[open->operation.count++] = touch;
}

void operator_end(Operator *open) {
    const Operation *operation = &open->operation;
    if (operation->moment.timeline && !operation->is_spread && operation->count) {
        KEEP_ERRNO;
        state_lock();
        check_operation(operation);
        tracker_add_operation(operation);
        state_unlock();
    }
    thread_role.operation = --nest->depth ? &open[-1].operation : NULL;
}
