/* The program keeps the launcher's streams, process group, signal mask and ignored signals. The launcher adopts its
 * orphans, so "no child is left" means that the whole tree has ended. It waits for signals, and between them reads the
 * log and looks at the clock. */
#include "interposer/launcher/supervisor.h"

#include "interposer/launcher/source/live_stack.h"
#include "interposer/launcher/tree.h"
#include "report/error.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

/* In microseconds. */
enum {
    POLL_TIME = 50000,
    SEARCH_TIME = 250000,       /* at least, between searches for unguarded processes */
    DEADLOCK_TIME = 2000000,    /* until a thread that was said to deadlock is believed */
    STRAGGLER_TIME = 3000000,   /* for processes that outlive the program */
    TERMINATION_TIME = 1000000, /* from SIGTERM to SIGKILL */
};

enum { SEARCH_SHARE = 200, LISTED_THREADS = 40 };

static const int passed_signals[] = {SIGHUP,  SIGINT,  SIGQUIT, SIGABRT,  SIGTERM,
                                     SIGUSR1, SIGUSR2, SIGALRM, SIGWINCH, SIGCONT};

typedef struct {
    Collector *collector;
    Report *report;
    Ending *ending;
    sigset_t awaited;
    int interruption; /* the last signal from outside that asked the run to end */
    pid_t program;    /* 0 once it has ended */
    gint64 program_ended;
    int fatal_signal;
    bool was_ended; /* by the launcher */
    gint64 next_search;
} Supervisor;

/* Reports a failure of exec through `problems`, which closes when it succeeds. */
static G_NORETURN void become_program(char **arguments, char **environment, pid_t launcher, int problems) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() == launcher)
        execvpe(arguments[0], arguments, environment);
    int problem = errno;
    _exit(write(problems, &problem, sizeof problem) == sizeof problem ? EXIT_CANNOT_RUN : EXIT_TROUBLE);
}

/* Returns the mask as it was. */
static sigset_t await_signals(Supervisor *supervisor) {
    sigemptyset(&supervisor->awaited);
    sigaddset(&supervisor->awaited, SIGCHLD);
    sigaddset(&supervisor->awaited, WAKE_SIGNAL);
    for (size_t i = 0; i < G_N_ELEMENTS(passed_signals); i++)
        sigaddset(&supervisor->awaited, passed_signals[i]);
    sigset_t inherited;
    sigprocmask(SIG_BLOCK, &supervisor->awaited, &inherited);
    return inherited;
}

static bool start(Supervisor *supervisor, char **arguments, char **environment, GError **error) {
    sigset_t inherited_mask = await_signals(supervisor);
    sighandler_t inherited_action = signal(SIGCHLD, SIG_DFL);
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    int problems[2], problem;
    pid_t launcher = getpid();
    if (pipe2(problems, O_CLOEXEC) != 0 || (supervisor->program = fork()) < 0)
        return REPORT_FAIL(error, "cannot start a process: %s", g_strerror(errno));
    if (supervisor->program == 0) {
        (void)signal(SIGCHLD, inherited_action);
        sigprocmask(SIG_SETMASK, &inherited_mask, NULL);
        become_program(arguments, environment, launcher, problems[1]);
    }
    close(problems[1]);
    bool has_failed = read(problems[0], &problem, sizeof problem) == sizeof problem;
    close(problems[0]);
    if (!has_failed)
        return true;
    supervisor->ending->status = problem == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN;
    bool is_here = !strchr(arguments[0], '/') && g_file_test(arguments[0], G_FILE_TEST_IS_REGULAR);
    return REPORT_FAIL(error, "cannot run '%s': %s%s", arguments[0], g_strerror(problem),
                       is_here ? " (for the file in this folder, put ./ before its name)" : "");
}

/* Only now, so that the program does not inherit them. Each module keeps a file open, and no symbol server is asked. */
static void adjust_own_settings(void) {
    (void)signal(SIGPIPE, SIG_IGN);
    struct rlimit files;
    getrlimit(RLIMIT_NOFILE, &files);
    files.rlim_cur = files.rlim_max;
    setrlimit(RLIMIT_NOFILE, &files);
    g_unsetenv("DEBUGINFOD_URLS");
}

/* Returns whether any process is left. */
static bool reap(Supervisor *supervisor) {
    int status;
    pid_t child;
    while ((child = waitpid(-1, &status, WNOHANG)) > 0) {
        if (child != supervisor->program)
            continue;
        supervisor->program = 0;
        supervisor->program_ended = g_get_monotonic_time();
        supervisor->fatal_signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
        supervisor->ending->status = WIFSIGNALED(status) ? EXIT_SIGNAL_BASE + WTERMSIG(status) : WEXITSTATUS(status);
    }
    return child == 0;
}

/* A terminal signals the whole process group, so the program has had what the kernel sent. So has it what its own tree
 * sent to the group. */
static void pass_on(Supervisor *supervisor, const siginfo_t *received) {
    int signal = received->si_signo;
    bool hangs_up_leader = signal == SIGHUP && getsid(0) == getpid();
    if (signal == SIGCHLD || signal == WAKE_SIGNAL ||
        (received->si_code == SI_KERNEL && signal != SIGALRM && !hangs_up_leader))
        return;
    g_autoptr(GArray) tree = tree_list();
    if (tree_find(tree, received->si_pid))
        return;
    if (signal == SIGTERM || signal == SIGINT || signal == SIGHUP)
        supervisor->interruption = signal;
    if (supervisor->program)
        kill(supervisor->program, signal);
}

static void wait_a_moment(Supervisor *supervisor) {
    bool is_behind = collector_poll(supervisor->collector);
    siginfo_t received;
    if (sigtimedwait(&supervisor->awaited, &received, &(struct timespec){0, is_behind ? 0 : POLL_TIME * 1000L}) > 0)
        pass_on(supervisor, &received);
}

static void end_deadlock(Supervisor *supervisor) {
    Whereabouts stuck;
    if (!collector_find_deadlock(supervisor->collector, DEADLOCK_TIME, &stuck))
        return;
    g_autoptr(GArray) tree = tree_list();
    const Descendant *process = tree_find(tree, stuck.process);
    if (!process)
        return;
    report_add_gap(supervisor->report, NULL,
                   "the rest of %s (process %d), which was ended because thread %d is deadlocked in %s", process->name,
                   process->id, stuck.thread, stuck.function);
    supervisor->was_ended |= process->id == supervisor->program;
    kill(process->id, SIGKILL);
}

/* Finds what the library's hold on exec misses: bare system calls, and static or setuid programs in between. Reading
 * /proc takes longer on a busy host, and is then done less often. */
static void search_for_unguarded(Supervisor *supervisor) {
    gint64 began = g_get_monotonic_time();
    if (began < supervisor->next_search)
        return;
    g_autoptr(GArray) tree = tree_list();
    for (guint i = 0; i < tree->len; i++) {
        const Descendant *process = &g_array_index(tree, Descendant, i);
        if (tree_uses_cuda_unguarded(process->id))
            report_add_gap(supervisor->report, NULL,
                           "%s (process %d) loaded CUDA without cudaguard: it was started without LD_PRELOAD",
                           process->name, process->id);
    }
    supervisor->next_search = began + MAX(SEARCH_TIME, (g_get_monotonic_time() - began) * SEARCH_SHARE);
}

static void name_stragglers(const Supervisor *supervisor) {
    g_autoptr(GArray) tree = tree_list();
    for (guint i = 0; i < tree->len; i++) {
        const Descendant *process = &g_array_index(tree, Descendant, i);
        report_add_gap(supervisor->report, NULL,
                       "the rest of %s (process %d), which outlived the program and is still running", process->name,
                       process->id);
    }
}

static const char *call_of(const GArray *calls, int process, int thread) {
    for (guint i = calls->len; i-- > 0;) {
        const Whereabouts *call = &g_array_index(calls, Whereabouts, i);
        if (call->process == process && call->thread == thread)
            return call->function;
    }
    return NULL;
}

/* A thread outside CUDA is worth a line if it is a process's first, or has the user's code on its stack. */
static void say_where_threads_are(const Supervisor *supervisor) {
    g_autoptr(GArray) tree = tree_list(), calls = collector_whereabouts(supervisor->collector);
    g_autoptr(Symbols) symbols = symbols_new();
    int listed = 0;
    for (guint i = 0; i < tree->len; i++) {
        const Descendant *process = &g_array_index(tree, Descendant, i);
        g_autoptr(GArray) threads = tree_threads(process->id);
        g_autoptr(LiveProcess) live = live_process_open(symbols, process->id);
        for (guint t = 0; t < threads->len; t++) {
            int thread = g_array_index(threads, int, t);
            const char *call = call_of(calls, process->id, thread);
            g_autofree char *place = call || listed < LISTED_THREADS ? live_process_describe(live, thread) : NULL;
            bool is_listed = !call && listed < LISTED_THREADS && (place || thread == process->id);
            listed += is_listed;
            if (call || is_listed)
                report_add_remark(supervisor->report, "at the timeout, thread %d of %s (process %d) was in %s%s%s",
                                  thread, process->name, process->id, call ? call : "no CUDA call",
                                  place ? ", in " : "", place ? place : "");
        }
    }
}

/* A process that is stuck in the kernel may outlast SIGKILL, so that wait has an end too. */
static void time_out(Supervisor *supervisor, double seconds) {
    report_add_gap(supervisor->report, NULL, "the rest of the run, which --timeout ended after %g s", seconds);
    collector_name_running_kernels(supervisor->collector);
    say_where_threads_are(supervisor);
    supervisor->ending->timed_out = supervisor->was_ended = true;
    tree_signal(SIGTERM);
    gint64 began = g_get_monotonic_time();
    while (reap(supervisor) && g_get_monotonic_time() - began < TERMINATION_TIME + STRAGGLER_TIME) {
        if (g_get_monotonic_time() - began >= TERMINATION_TIME)
            tree_signal(SIGKILL);
        wait_a_moment(supervisor);
    }
}

static void watch(Supervisor *supervisor, double timeout) {
    gint64 began = g_get_monotonic_time();
    supervisor->next_search = began + SEARCH_TIME;
    while (reap(supervisor)) {
        gint64 now = g_get_monotonic_time();
        if (timeout > 0 && (double)(now - began) >= timeout * G_USEC_PER_SEC) {
            time_out(supervisor, timeout);
            return;
        }
        if (!supervisor->program && now - supervisor->program_ended >= STRAGGLER_TIME) {
            name_stragglers(supervisor);
            return;
        }
        if (!supervisor->program && supervisor->interruption) {
            tree_signal(supervisor->interruption); /* a shell that dies of it leaves its children behind */
            supervisor->interruption = 0;
        }
        end_deadlock(supervisor);
        search_for_unguarded(supervisor);
        wait_a_moment(supervisor);
    }
}

bool supervise(const Options *options, const Folder *folder, Collector *collector, Report *report, Ending *ending,
               GError **error) {
    Supervisor supervisor = {.collector = collector, .report = report, .ending = ending};
    *ending = (Ending){.status = EXIT_TROUBLE};
    g_autofree char **environment = folder_environment(folder);
    if (!start(&supervisor, options->arguments, environment, error))
        return false;
    adjust_own_settings();
    watch(&supervisor, options->timeout);
    if (ending->status && !supervisor.fatal_signal && !supervisor.was_ended)
        report_add_remark(report, "the program exited with status %d", ending->status);
    if (supervisor.fatal_signal && !supervisor.was_ended)
        report_add_remark(report, "the program was ended by signal %d (%s)", supervisor.fatal_signal,
                          g_strsignal(supervisor.fatal_signal));
    return true;
}
