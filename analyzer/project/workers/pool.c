/* Each worker has a socket: a job's number goes in, and the result's size and bytes come back. While it waits, the
 * parent reads the workers' CPU clocks and memory. Limits count CPU time, so a busy machine refuses nothing. */
#include "analyzer/project/workers/pool.h"

#include "analyzer/project/files/paths.h"
#include "analyzer/project/settings/limits.h"
#include "report/error.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { TICK_MS = 100, PROGRESS_SECONDS = 30 };

typedef struct {
    pid_t pid; /* 0 for an empty slot */
    int socket;
    bool is_busy;
    guint job;
    double cpu_at_start;
    double cpu_at_tick;
    int idle_ticks;
} Worker;

typedef struct {
    const Pool *pool;
    Worker *workers;
    guint started;
    guint finished;
    long inherited_mib;
    bool shows_progress;
} Run;

static bool send_all(int socket, const void *data, size_t size) {
    for (size_t done = 0; done < size;) {
        ssize_t count = TEMP_FAILURE_RETRY(send(socket, (const char *)data + done, size - done, MSG_NOSIGNAL));
        if (count <= 0)
            return false;
        done += count;
    }
    return true;
}

static bool receive_all(int socket, void *data, size_t size) {
    for (size_t done = 0; done < size;) {
        ssize_t count = TEMP_FAILURE_RETRY(read(socket, (char *)data + done, size - done));
        if (count <= 0)
            return false;
        done += count;
    }
    return true;
}

static G_GNUC_NORETURN void serve(const Pool *pool, int socket) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    /* libclang prints pages when it crashes; the summary says it in a line. */
    int null = open("/dev/null", O_RDWR);
    if (null >= 0) {
        dup2(null, STDIN_FILENO);
        if (!g_getenv("CUDALINT_DEBUG"))
            dup2(null, STDERR_FILENO);
    }
    for (guint job; receive_all(socket, &job, sizeof job);) {
        g_autoptr(GBytes) result = pool->run(pool->context, job);
        size_t size;
        const void *data = g_bytes_get_data(result, &size);
        if (!send_all(socket, &size, sizeof size) || !send_all(socket, data, size) || !pool->reuses_workers)
            break;
    }
    _exit(0);
}

static bool start_worker(const Pool *pool, Worker *worker) {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return false;
    pid_t pid = fork();
    if (pid == 0) {
        close(ends[0]);
        serve(pool, ends[1]);
    }
    close(ends[1]);
    if (pid < 0)
        close(ends[0]);
    else
        *worker = (Worker){.pid = pid, .socket = ends[0]};
    return pid > 0;
}

static void stop_worker(Worker *worker) {
    kill(worker->pid, SIGKILL);
    close(worker->socket);
    TEMP_FAILURE_RETRY(waitpid(worker->pid, NULL, 0));
    *worker = (Worker){0};
}

static double cpu_seconds(pid_t pid) {
    clockid_t clock;
    struct timespec used;
    if (clock_getcpuclockid(pid, &clock) != 0 || clock_gettime(clock, &used) != 0)
        return 0;
    return (double)used.tv_sec + (double)used.tv_nsec / 1e9;
}

static long resident_mib(pid_t pid) {
    g_autofree char *path = g_strdup_printf("/proc/%d/statm", pid);
    g_autofree char *text = NULL;
    const char *resident = g_file_get_contents(path, &text, NULL, NULL) ? strchr(text, ' ') : NULL;
    return resident ? strtol(resident, NULL, 10) * getpagesize() >> 20 : 0;
}

static void finish_job(Run *run, Worker *worker, JobEnd end, GBytes *result) {
    guint job = worker->job;
    worker->is_busy = false;
    if (end != JOB_DONE || !run->pool->reuses_workers)
        stop_worker(worker);
    run->finished++;
    run->pool->finish(run->pool->context, job, end, result);
}

static void collect(Run *run, Worker *worker) {
    size_t size;
    char *data = receive_all(worker->socket, &size, sizeof size) ? g_try_malloc(size + 1) : NULL;
    if (data && receive_all(worker->socket, data, size)) {
        finish_job(run, worker, JOB_DONE, g_bytes_new_take(data, size));
    } else {
        g_free(data);
        finish_job(run, worker, JOB_CRASHED, NULL);
    }
}

static void enforce_limits(Run *run, Worker *worker) {
    double cpu = cpu_seconds(worker->pid);
    worker->idle_ticks = cpu > worker->cpu_at_tick ? 0 : worker->idle_ticks + 1;
    worker->cpu_at_tick = cpu;
    if (cpu - worker->cpu_at_start > run->pool->cpu_seconds)
        finish_job(run, worker, JOB_TOO_SLOW, NULL);
    else if (resident_mib(worker->pid) - run->inherited_mib > MAX_WORKER_MIB)
        finish_job(run, worker, JOB_TOO_LARGE, NULL);
    else if (worker->idle_ticks > run->pool->stall_seconds * (1000 / TICK_MS))
        finish_job(run, worker, JOB_STALLED, NULL);
}

/* Returns whether any worker is busy. */
static bool hand_out_jobs(Run *run) {
    for (int i = 0; i < run->pool->worker_count && run->started < run->pool->job_count; i++) {
        Worker *worker = &run->workers[i];
        if (worker->is_busy || (!worker->pid && !start_worker(run->pool, worker)))
            continue;
        *worker = (Worker){worker->pid, worker->socket, true, run->started++, cpu_seconds(worker->pid), 0, 0};
        send_all(worker->socket, &worker->job, sizeof worker->job);
    }
    return run->started > run->finished;
}

static void wait_for_results(Run *run) {
    int count = run->pool->worker_count;
    g_autofree struct pollfd *sockets = g_new(struct pollfd, (guint)count);
    for (int i = 0; i < count; i++)
        sockets[i] = (struct pollfd){.fd = run->workers[i].is_busy ? run->workers[i].socket : -1, .events = POLLIN};
    poll(sockets, count, TICK_MS);
    for (int i = 0; i < count; i++)
        if (sockets[i].revents)
            collect(run, &run->workers[i]);
}

/* CI services end a job that is silent for long. The time runs on from one pool to the next. */
static bool is_time_for_a_line(void) {
    static gint64 last_line;
    gint64 now = g_get_monotonic_time();
    bool is_time = last_line && now - last_line >= PROGRESS_SECONDS * G_TIME_SPAN_SECOND;
    last_line = is_time || !last_line ? now : last_line;
    return is_time;
}

static void tick(Run *run) {
    for (int i = 0; i < run->pool->worker_count; i++)
        if (run->workers[i].is_busy)
            enforce_limits(run, &run->workers[i]);
    run->shows_progress = isatty(STDERR_FILENO) && g_strcmp0(g_getenv("TERM"), "dumb") != 0;
    if (run->shows_progress)
        g_printerr("\rcudalint: %s %u/%u\033[K", run->pool->activity, run->finished, run->pool->job_count);
    else if (is_time_for_a_line())
        g_printerr("cudalint: %s %u/%u\n", run->pool->activity, run->finished, run->pool->job_count);
}

bool pool_run(const Pool *pool, GError **error) {
    g_autofree Worker *workers = g_new0(Worker, pool->worker_count);
    Run run = {.pool = pool, .workers = workers, .inherited_mib = resident_mib(getpid())};
    gint64 last_tick = g_get_monotonic_time();
    while (hand_out_jobs(&run)) {
        wait_for_results(&run);
        if (g_get_monotonic_time() - last_tick >= TICK_MS * G_TIME_SPAN_MILLISECOND) {
            last_tick = g_get_monotonic_time();
            tick(&run);
        }
    }
    int cause = errno;
    for (int i = 0; i < pool->worker_count; i++)
        if (workers[i].pid)
            stop_worker(&workers[i]);
    if (run.shows_progress)
        g_printerr("\r\033[K");
    return run.finished == pool->job_count ||
           REPORT_FAIL(error, "cannot start a worker process: %s", g_strerror(cause));
}

const char *pool_describe_end(JobEnd end, int cpu_seconds) {
    switch (end) {
    case JOB_TOO_SLOW: return intern_format("took more than %d s of CPU time (see --file-timeout)", cpu_seconds);
    case JOB_TOO_LARGE: return intern_format("needed more than %d MiB of memory", MAX_WORKER_MIB);
    case JOB_STALLED: return "hung";
    default: return "crashed";
    }
}
