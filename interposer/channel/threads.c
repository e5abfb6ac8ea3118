/* Each thread counts its calls and shows where it is in a slot of the board. No hook tells of a thread's end: when the
 * slots run out, those of dead threads are taken over, and failing that the last one is shared. */
#include "interposer/channel/run.h"

#include <sys/syscall.h>
#include <unistd.h>

static THREAD_LOCAL int own_id;
static THREAD_LOCAL ThreadSlot *own_slot;
static THREAD_LOCAL const ApiFunction *first_row;

int channel_thread(void) {
    if (!own_id)
        own_id = (int)syscall(SYS_gettid);
    return own_id;
}

void thread_forget(void) {
    own_id = 0;
    own_slot = NULL;
}

static ThreadSlot *claim_slot(Board *board) {
    static _Atomic unsigned cursor;
    KEEP_ERRNO;
    for (int tried = 0; tried < BOARD_THREADS; tried++) {
        ThreadSlot *slot = &board->threads[cursor++ % (BOARD_THREADS - 1)];
        int32_t owner = slot->thread;
        bool is_free = !owner || syscall(SYS_tgkill, getpid(), owner, 0) != 0;
        if (is_free && atomic_compare_exchange_strong(&slot->thread, &owner, channel_thread()))
            return slot;
    }
    return &board->threads[BOARD_THREADS - 1];
}

__attribute__((cold, noinline)) static void find_slot(void) {
    Attachment *attachment = run_attach();
    own_slot = attachment ? claim_slot(attachment->board) : NULL;
    first_row = api_at(0);
}

ThreadSlot *thread_slot(void) {
    if (!own_slot)
        find_slot();
    return own_slot;
}

/* A slot has one writer, which needs no locked instruction. */
static void add(_Atomic uint64_t *counter, uint64_t amount) {
    atomic_store_explicit(counter, atomic_load_explicit(counter, memory_order_relaxed) + amount, memory_order_relaxed);
}

void channel_count(ChannelCounter counter, uint64_t amount) {
    ThreadSlot *slot = thread_slot();
    if (slot)
        add(&slot->counters[counter], amount);
}

void channel_enter(const ApiFunction *function) {
    ThreadSlot *slot = thread_slot();
    if (!slot)
        return;
    add(&slot->counters[COUNTER_CALLS], 1);
    uint32_t whereabouts = function ? THREAD_IN_FIRST_ROW + (uint32_t)(function - first_row) : THREAD_IN_UNNAMED_CALL;
    atomic_store_explicit(&slot->whereabouts, whereabouts, memory_order_relaxed);
}

void channel_leave(void) {
    if (own_slot)
        atomic_store_explicit(&own_slot->whereabouts, THREAD_OUTSIDE, memory_order_relaxed);
}
