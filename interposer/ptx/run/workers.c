/* Spreads a launch's blocks over the processor's cores. The calling thread begins alone, so a small launch wakes nobody
 * and always runs in the same order.
 *
 * A worker runs one block to its end, unless that stalls. When all its blocks have stalled it takes on as many again,
 * up to what a card holds at once, so that blocks which wait for each other come to run together. */
#include "interposer/ptx/compute/float_mode.h"
#include "interposer/ptx/run/turns.h"

#include <sched.h>
#include <signal.h>
#include <time.h>

enum {
    MOST_WORKERS = 32,
    FUEL = 65536,              /* about half a millisecond */
    LONGEST_RUN = 64,          /* of blocks that a worker claims at once */
    TURNS_BEFORE_STALL = 1024, /* of fuel, after which a block may be spinning in a way that was not noticed */
    LOOK_UP_NANOSECONDS = 2000000,
};

static struct {
    pthread_mutex_t lock;
    pthread_cond_t call;
    PtxLaunch *launch;
    int thread_count, next_worker;
} pool = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, NULL, 0, 0};

int workers_available(void) {
    static int count;
    cpu_set_t cores;
    if (!count)
        count =
            sched_getaffinity(0, sizeof cores, &cores) == 0 ? (int)least((uint64_t)CPU_COUNT(&cores), MOST_WORKERS) : 1;
    return count;
}

/* Neighbouring blocks use neighbouring memory, so a worker takes several, unless they may wait for each other. */
static bool claim_blocks(Worker *worker) {
    PtxLaunch *launch = worker->launch;
    uint64_t left = launch->block_count - least(launch->next_block, launch->block_count);
    uint64_t count = launch->kernel->polls || !launch->is_parallel
                         ? 1
                         : least(left / 8 / (uint64_t)launch->worker_count + 1, LONGEST_RUN);
    if (!left)
        return false;
    worker->next_block = atomic_fetch_add(&launch->next_block, count);
    worker->end_block = least(worker->next_block + count, launch->block_count);
    return worker->next_block < worker->end_block;
}

static bool admit(Worker *worker, Block **link) {
    PtxLaunch *launch = worker->launch;
    if ((worker->next_block >= worker->end_block && !claim_blocks(worker)) ||
        worker->next_block > launch->faulted_block)
        return false;
    Block *block = worker->spares ? worker->spares : block_create(worker);
    worker->spares = block->next;
    block->next = NULL;
    *link = block;
    block_start(block, worker->next_block++);
    if (worker->resident_count++)
        launch->resident_count++;
    return true;
}

static void retire(Worker *worker) {
    Block *block = *worker->turn;
    *worker->turn = block->next;
    if (--worker->resident_count)
        worker->launch->resident_count--;
    worker->has_finished_one = true;
    worker->finished_blocks++;
    if (block->live) {
        block_destroy(block);
        return;
    }
    block->next = worker->spares;
    worker->spares = block;
}

/* Returns whether there is new hope for its blocks. */
static bool begin_round(Worker *worker) {
    PtxLaunch *launch = worker->launch;
    uint64_t wanted = !worker->resident_count ? 1 : worker->has_finished_one ? 0 : worker->resident_count, admitted = 0;
    for (Block **link = worker->turn;
         admitted < wanted && (!worker->resident_count || launch->resident_count < launch->most_residents) &&
         admit(worker, link);
         link = &(*link)->next)
        admitted++;
    bool has_hope = admitted || (worker->has_finished_one && worker->resident_count);
    worker->has_finished_one = false;
    worker->turn = &worker->residents;
    return has_hope;
}

static void set_idle(Worker *worker, bool is_idle) {
    if (worker->is_idle != is_idle)
        worker->launch->busy += is_idle ? -1 : 1;
    worker->is_idle = is_idle;
}

/* Runs blocks until its fuel is used up, or a whole round has brought nothing. */
static void work_a_while(Worker *worker) {
    for (worker->fuel = worker->fuel > 0 ? worker->fuel : FUEL; worker->fuel > 0;) {
        if (!*worker->turn) {
            set_idle(worker, !begin_round(worker));
            if (worker->is_idle)
                break;
        }
        Block *block = *worker->turn;
        BlockState state = block->index > worker->launch->faulted_block ? BLOCK_ENDED : block_run(block);
        if (state == BLOCK_ENDED)
            retire(worker);
        else if (state == BLOCK_STALLED || ++block->busy_turns % TURNS_BEFORE_STALL == 0)
            worker->turn = &block->next;
        if (state != BLOCK_STALLED)
            set_idle(worker, false);
    }
    if (worker->finished_blocks)
        worker->launch->finished_blocks += worker->finished_blocks;
    worker->finished_blocks = 0;
}

static void help(Worker *worker) {
    PtxLaunch *launch = worker->launch;
    while (!launch->is_pausing) {
        work_a_while(worker);
        if (worker->is_idle && !worker->residents)
            break;
        if (worker->is_idle)
            sched_yield();
    }
    pthread_mutex_lock(&launch->lock);
    launch->working--;
    pthread_cond_signal(&launch->news);
    pthread_mutex_unlock(&launch->lock);
}

static void *serve(void *unused) {
    float_mode_set(float_mode_plain(ROUND_NEAREST));
    for (;;) {
        pthread_mutex_lock(&pool.lock);
        while (!pool.launch)
            pthread_cond_wait(&pool.call, &pool.lock);
        PtxLaunch *launch = pool.launch;
        Worker *worker = &launch->workers[pool.next_worker++];
        if (pool.next_worker == launch->worker_count)
            pool.launch = NULL;
        pthread_mutex_unlock(&pool.lock);
        help(worker);
    }
    return unused;
}

/* The program's signals are for its own threads. */
static void start_threads(int count) {
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    for (pthread_t thread; pool.thread_count < count && pthread_create(&thread, NULL, serve, NULL) == 0;
         pool.thread_count++)
        pthread_detach(thread);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

static void call_helpers(PtxLaunch *launch) {
    pthread_mutex_lock(&pool.lock);
    start_threads(launch->worker_count - 1);
    launch->worker_count = (int)least((uint64_t)launch->worker_count, (uint64_t)pool.thread_count + 1);
    launch->is_parallel = launch->worker_count > 1;
    launch->working = launch->worker_count - 1;
    for (int i = 1; i < launch->worker_count; i++)
        set_idle(&launch->workers[i], false);
    pool.launch = launch->is_parallel ? launch : NULL;
    pool.next_worker = 1;
    pthread_cond_broadcast(&pool.call);
    pthread_mutex_unlock(&pool.lock);
}

static void await_helpers(PtxLaunch *launch, bool briefly) {
    struct timespec until;
    clock_gettime(CLOCK_REALTIME, &until);
    until.tv_sec += (until.tv_nsec += LOOK_UP_NANOSECONDS) / 1000000000;
    until.tv_nsec %= 1000000000;
    pthread_mutex_lock(&launch->lock);
    if (launch->working && briefly)
        pthread_cond_timedwait(&launch->news, &launch->lock, &until);
    while (launch->working && !briefly)
        pthread_cond_wait(&launch->news, &launch->lock);
    pthread_mutex_unlock(&launch->lock);
}

/* Returns whether the host asked for the pause. */
static bool lead(PtxLaunch *launch) {
    Worker *worker = launch->workers;
    if (launch->is_parallel)
        call_helpers(launch);
    for (;;) {
        work_a_while(worker);
        if (worker->is_idle && !launch->busy)
            return false;
        if (launch->host.wants_pause(launch->host.self))
            return true;
        if (!launch->is_parallel && launch->worker_count > 1 && launch->next_block < launch->block_count)
            call_helpers(launch);
        else if (worker->is_idle && worker->residents)
            sched_yield();
        else if (worker->is_idle)
            await_helpers(launch, true);
    }
}

PtxStatus workers_run(PtxLaunch *launch) {
    unsigned arithmetic = float_mode_get();
    float_mode_set(float_mode_plain(ROUND_NEAREST));
    launch->is_pausing = false;
    bool was_asked = lead(launch);
    launch->is_pausing = true;
    await_helpers(launch, false);
    float_mode_set(arithmetic);
    if (launch->finished_blocks == launch->block_count || (launch->fault && !was_asked && !launch->busy))
        return launch->fault ? launch->fault : PTX_FINISHED;
    return was_asked || launch->busy ? PTX_PAUSED : PTX_STALLED;
}
