/* A job that goes wrong costs that job alone. */
#include "analyzer/project/workers/pool.h"
#include "tests/unit/project/scratch.h"

#include <signal.h>
#include <unistd.h>

enum { CRASHES = 1, SPINS = 3, BLOCKS = 4, JOBS = 8, RESULT_STEP = 300000 };

static GBytes *run(G_GNUC_UNUSED void *context, guint job) {
    if (job == CRASHES)
        kill(getpid(), SIGKILL);
    for (volatile guint spinning = job; spinning == SPINS;)
        continue;
    if (job == BLOCKS)
        pause();
    return g_bytes_new_take(g_malloc0(job * RESULT_STEP), job * RESULT_STEP);
}

static void finish(void *ends, guint job, JobEnd end, GBytes *result) {
    ((int *)ends)[job] = end;
    if (end == JOB_DONE)
        assert_int_equal(g_bytes_get_size(result), job * RESULT_STEP);
    g_bytes_unref(result);
}

static void assert_other_jobs_survive(bool reuses_workers) {
    int ends[JOBS];
    memset(ends, -1, sizeof ends);
    assert_true(pool_run(&(Pool){"testing", JOBS, 2, 1, 1, reuses_workers, ends, run, finish}, NULL));
    const int expected[JOBS] = {[CRASHES] = JOB_CRASHED, [SPINS] = JOB_TOO_SLOW, [BLOCKS] = JOB_STALLED};
    assert_memory_equal(ends, expected, sizeof ends);
}

static void with_a_fresh_worker_for_each_job(G_GNUC_UNUSED void **state) {
    assert_other_jobs_survive(false);
}

static void with_workers_that_stay(G_GNUC_UNUSED void **state) {
    assert_other_jobs_survive(true);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(with_a_fresh_worker_for_each_job),
                                       cmocka_unit_test(with_workers_that_stay)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
