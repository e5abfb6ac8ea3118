/* Each test starts this program again to play a guarded process, and reads the report that the collector makes of it.
 */
#include "interposer/launcher/collector.h"
#include "report/escape.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <setjmp.h>
#include <stdarg.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cmocka.h>

enum { THREADS_AT_ONCE = 8, WAVES = 40, CALLS_PER_THREAD = 200 };

static FindingId send(RuleId rule, StackId stack, const char *message) {
    return channel_send(
        &(ChannelFinding){.rule = rule, .severity = SEVERITY_ERROR, .stack = stack, .message = message});
}

/* The guarded side. */

static inline __attribute__((always_inline)) StackId capture_inlined(void) {
    return channel_stack_capture();
}

static void play_story(void) {
    StackId origin = capture_inlined();
    channel_remark("%d", __LINE__ - 1);
    channel_send(&(ChannelFinding){.rule = RULE_DOUBLE_FREE,
                                   .severity = SEVERITY_ERROR,
                                   .stack = channel_stack_capture(),
                                   .message = "again",
                                   .call = "cudaFree(0x10)",
                                   .device = 3,
                                   .notes = {{.message = "first", .stack = origin}}});
    (void)raise(SIGKILL);
}

static void play_second_thoughts(void) {
    StackId stack = channel_stack_capture();
    channel_withdraw(send(RULE_DESTROYED_HANDLE, stack, "withdrawn"));
    channel_withdraw(send(RULE_API_ERROR, stack, "early"));
    send(RULE_API_ERROR, stack, "better");
    FindingId mild = send(RULE_LEAK, stack, "mild");
    channel_send(
        &(ChannelFinding){.rule = RULE_USE_AFTER_FREE, .stack = stack, .message = "grave", .supersedes = mild});
    send(RULE_LEAK, stack, "mild");
}

static void play_fork(void) {
    StackId stack = channel_stack_capture();
    FindingId parents = send(RULE_LEAK, stack, "parent");
    if (fork() == 0) {
        channel_enter(NULL);
        channel_withdraw(parents);
        send(RULE_CALL_AFTER_FORK, stack, "child");
        _exit(0);
    }
    wait(NULL);
}

static void *make_calls(void *unused) {
    for (int i = 0; i < CALLS_PER_THREAD; i++) {
        channel_enter(api_find("cudaFree"));
        send(RULE_LEAK, channel_stack_capture(), "busy");
        channel_leave();
    }
    return unused;
}

static void play_threads(void) {
    for (int wave = 0; wave < WAVES; wave++) {
        pthread_t threads[THREADS_AT_ONCE];
        for (int i = 0; i < THREADS_AT_ONCE; i++)
            pthread_create(&threads[i], NULL, make_calls, NULL);
        for (int i = 0; i < THREADS_AT_ONCE; i++)
            pthread_join(threads[i], NULL);
    }
}

static void on_fault(G_GNUC_UNUSED int signal, G_GNUC_UNUSED siginfo_t *information, void *context) {
    send(RULE_HOST_DEREF_DEVICE_PTR, channel_stack_of_fault(context), "fault");
    _exit(0);
}

static void play_fault(void) {
    static const int constant = 1;
    channel_stack_capture();
    sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO}, NULL);
    volatile int *volatile place = (int *)&constant;
    channel_remark("%d", __LINE__ + 1);
    *place = 0;
}

static void play_no_descriptors(void) {
    channel_enter(NULL);
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){0, 0});
    errno = EDOM;
    send(RULE_LEAK, 0, "lost");
    channel_count(COUNTER_CALLS, errno == EDOM);
    _exit(0);
}

static void play_damage(void) {
    g_autofree char *path = g_build_filename(g_getenv(RUN_VARIABLE), LOG_FILE, NULL);
    const RecordHeader junk[] = {{RECORD_MAGIC, 1, RECORD_GAP, 1}, {RECORD_MAGIC, 64, 99, 1}, {1, 2, 3, 4}};
    int log = open(path, O_WRONLY | O_APPEND);
    if (log >= 0 && write(log, junk, sizeof junk - 1) > 0)
        send(RULE_LEAK, 0, "after the damage");
    close(log);
}

static const struct {
    const char *name;
    void (*play)(void);
} scenes[] = {
    {"story", play_story}, {"second thoughts", play_second_thoughts}, {"fork", play_fork},    {"threads", play_threads},
    {"fault", play_fault}, {"no descriptors", play_no_descriptors},   {"damage", play_damage}};

/* The launcher's side. */

/* The report's records: the findings by place and rule, then the summary. */
static json_t *watch(const char *scene) {
    g_autofree char *path = NULL, *text = NULL, *self = g_file_read_link("/proc/self/exe", NULL);
    close(g_file_open_tmp(NULL, &path, NULL));
    Report *report = report_new(TOOL_GUARD);
    g_auto(Options) options = {0};
    assert_true(options_parse(&options, report,
                              (char *[]){"test", "--format=json", "-o", path, self, (char *)scene, NULL}, NULL));
    assert_true(report_open(report, NULL));
    g_autoptr(Folder) folder = folder_create(&options, report, NULL);
    assert_non_null(folder);
    g_auto(GStrv) environment = g_environ_setenv(g_get_environ(), RUN_VARIABLE, folder->path, true);
    int status;
    assert_true(
        g_spawn_sync(NULL, options.arguments, environment, G_SPAWN_DEFAULT, NULL, NULL, NULL, NULL, &status, NULL));
    assert_int_equal(WEXITSTATUS(status), 0);
    g_autoptr(Collector) collector = collector_new(folder, report, NULL, "true");
    collector_finish(collector);
    report_finish(report, NULL);
    report_free(report);
    assert_true(g_file_get_contents(path, &text, NULL, NULL));
    unlink(path);
    g_autofree char *array = g_strdup_printf("[%s]", g_strdelimit(g_strchomp(text), "\n", ','));
    return json_loads(array, 0, NULL);
}

/* `path` is like "0.notes.1.line"; "-1" is an array's last element. */
static json_t *at(json_t *value, const char *path) {
    g_auto(GStrv) steps = g_strsplit(path, ".", -1);
    for (char **step = steps; *step; step++) {
        long index = strtol(*step, NULL, 10);
        value = json_is_array(value) ? json_array_get(value, index < 0 ? json_array_size(value) - 1 : (size_t)index)
                                     : json_object_get(value, *step);
    }
    assert_non_null(value);
    return value;
}

#define assert_text(records, path, text) assert_string_equal(json_string_value(at(records, path)), text)
#define assert_number(records, path, number) assert_int_equal(json_integer_value(at(records, path)), number)

static long announced_line(json_t *records) {
    return strtol(json_string_value(at(records, "-1.remarks.0")), NULL, 10);
}

static void a_story_survives_sigkill(G_GNUC_UNUSED void **state) {
    g_autoptr(json_t) records = watch("story");
    assert_text(records, "0.message", "again");
    assert_text(records, "0.run.call", "cudaFree(0x10)");
    assert_number(records, "0.run.device", 3);
    assert_text(records, "0.notes.0.message", "first");
    json_t *stack = at(records, "0.notes.0.stack");
    while (strcmp(json_string_value(at(stack, "0.function")), "capture_inlined") != 0)
        json_array_remove(stack, 0);
    assert_text(stack, "1.function", "play_story");
    assert_number(stack, "1.line", announced_line(records));
    assert_text(stack, "-1.function", "main");
    assert_true(json_is_true(at(records, "-1.complete")));
}

static void findings_can_be_withdrawn_reworded_and_superseded(G_GNUC_UNUSED void **state) {
    g_autoptr(json_t) records = watch("second thoughts");
    assert_int_equal(json_array_size(records), 3);
    assert_text(records, "0.message", "better");
    assert_number(records, "0.count", 1);
    assert_text(records, "1.message", "grave");
}

static void a_forked_child_keeps_stacks_but_not_findings(G_GNUC_UNUSED void **state) {
    g_autoptr(json_t) records = watch("fork");
    assert_text(records, "0.message", "parent");
    assert_text(records, "1.message", "child");
    assert_true(json_equal(at(records, "0.run.stack"), at(records, "1.run.stack")));
    assert_false(json_equal(at(records, "0.run.process"), at(records, "1.run.process")));
    assert_true(json_equal(at(records, "1.run.process"), at(records, "1.run.thread")));
}

static void counts_are_exact_with_more_threads_than_slots(G_GNUC_UNUSED void **state) {
    _Static_assert(WAVES * THREADS_AT_ONCE > BOARD_THREADS, "slots must be taken over");
    g_autoptr(json_t) records = watch("threads");
    assert_int_equal(json_array_size(records), 2);
    assert_number(records, "0.count", WAVES * THREADS_AT_ONCE * CALLS_PER_THREAD);
    assert_number(records, "-1.checked.calls", WAVES * THREADS_AT_ONCE * CALLS_PER_THREAD);
    assert_number(records, "-1.checked.processes", 1);
}

static void a_fault_is_placed_on_its_own_line(G_GNUC_UNUSED void **state) {
    g_autoptr(json_t) records = watch("fault");
    assert_text(records, "0.function", "play_fault");
    assert_number(records, "0.line", announced_line(records));
}

static void a_lost_record_is_a_gap_and_keeps_errno(G_GNUC_UNUSED void **state) {
    g_autoptr(json_t) records = watch("no descriptors");
    assert_true(json_is_false(at(records, "-1.complete")));
    assert_number(records, "-1.checked.calls", 2);
}

static void reading_goes_on_after_damage(G_GNUC_UNUSED void **state) {
    g_autoptr(json_t) records = watch("damage");
    assert_text(records, "0.message", "after the damage");
    assert_true(json_is_false(at(records, "-1.complete")));
}

static void without_a_launcher_everything_is_dropped(G_GNUC_UNUSED void **state) {
    assert_false(channel_settings()->active);
    channel_enter(NULL);
    channel_gap("unheard");
    channel_leave();
    assert_int_equal(send(RULE_LEAK, channel_stack_capture(), "unheard"), 0);
}

int main(int count, char **arguments) {
    for (size_t i = 0; count > 1 && i < G_N_ELEMENTS(scenes); i++)
        if (g_str_equal(arguments[1], scenes[i].name))
            scenes[i].play();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_story_survives_sigkill),
        cmocka_unit_test(findings_can_be_withdrawn_reworded_and_superseded),
        cmocka_unit_test(a_forked_child_keeps_stacks_but_not_findings),
        cmocka_unit_test(counts_are_exact_with_more_threads_than_slots),
        cmocka_unit_test(a_fault_is_placed_on_its_own_line),
        cmocka_unit_test(a_lost_record_is_a_gap_and_keeps_errno),
        cmocka_unit_test(reading_goes_on_after_damage),
        cmocka_unit_test(without_a_launcher_everything_is_dropped),
    };
    return count > 1 ? 0 : cmocka_run_group_tests(tests, NULL, NULL);
}
