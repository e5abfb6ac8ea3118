/* From report_add to the text and the outcome. */
#include "report/finding_json.h"
#include "report/manager/merge.h"
#include "tests/unit/report/support.h"

static void text_shows_the_line_the_story_and_the_remedy(G_GNUC_UNUSED void **state) {
    put_file("a.cu", "\xEF\xBB\xBF\t/* \xE9 */ x = d[0];\r\nalloc(&d);\r\n");
    Report *report = open_report(TOOL_LINT, "");
    Finding *finding = finding_new(RULE_HOST_DEREF_DEVICE_PTR, SEVERITY_ERROR, (Place){absolute("a.cu"), 1, 14, 18},
                                   "main", "reads \033[2J'd'\n");
    finding_add_note(finding, (Place){absolute("a.cu"), 2, 1, 0}, "from here");
    finding_set_help(finding, "copy it");
    report_add(report, finding);
    report_count(report, "files", "files analysed", 1);
    assert_string_equal(finish(report, REPORT_FINDINGS),
                        "a.cu:1:14: error: reads \\x1B[2J'd'\\x0A [host-deref-device-ptr]\n"
                        "    1 | \t/* \\xE9 */ x = d[0];\n"
                        "      | \t               ^~~~\n"
                        "a.cu:2:1: note: from here\n"
                        "help: copy it\n"
                        "cudalint: files analysed: 1\n"
                        "cudalint: 1 error, 0 warnings, 0 notes\n");
}

static const char *shuffled_report(guint32 seed) {
    static const RuleId rules[] = {RULE_LEAK, RULE_DOUBLE_FREE, RULE_UNCHECKED_CALL};
    enum { COUNT = 90 };
    int order[COUNT] = {0};
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    for (int i = 0; i < COUNT; i++) {
        int other = g_rand_int_range(random, 0, i + 1);
        order[i] = order[other];
        order[other] = i;
    }
    Report *report = open_report(TOOL_LINT, "--format json");
    for (int i = 0; i < COUNT; i++) {
        Finding *finding = finding_at(rules[order[i] % 3], order[i] % 2 ? "a.cu" : "b.cu", 1 + order[i] % 5);
        finding_add_note(finding, (Place){0}, "path %d", order[i]);
        report_add(report, finding);
        report_add_gap(report, NULL, "gap %d", order[i] % 4);
    }
    return finish(report, REPORT_FINDINGS);
}

static void the_order_of_arrival_does_not_show(G_GNUC_UNUSED void **state) {
    const char *first = shuffled_report(0);
    assert_contains(first, "\"count\":3");
    assert_contains(first, "\"errors\":10,\"warnings\":20");
    for (guint32 seed = 1; seed < 10; seed++)
        assert_string_equal(shuffled_report(seed), first);
}

static void the_more_severe_repeat_tells_the_story(G_GNUC_UNUSED void **state) {
    Report *report = open_report(TOOL_LINT, "");
    report_add(report, finding_at(RULE_LEAK, "a.cu", 1));
    report_add(report, finding_new(RULE_LEAK, SEVERITY_ERROR, (Place){absolute("a.cu"), 1, 1, 0}, NULL, "worse"));
    const char *text = finish(report, REPORT_FINDINGS);
    assert_contains(text, "error: worse");
    assert_contains(text, "1 error, 0 warnings");
}

static void a_thousand_unchecked_calls_do_not_bury_an_error(G_GNUC_UNUSED void **state) {
    Report *report = open_report(TOOL_LINT, "");
    for (int line = 1; line <= 1000; line++)
        report_add(report, finding_at(line % 10 ? RULE_UNCHECKED_CALL : RULE_UNCHECKED_LAUNCH, "a.cu", line));
    report_add(report, finding_at(RULE_DOUBLE_FREE, "z.cu", 7));
    const char *text = finish(report, REPORT_FINDINGS);
    assert_true(g_str_has_prefix(text, "z.cu:7:1: error:"));
    assert_contains(text, "900 unchecked calls and 100 unchecked launches in 'main'");
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    assert_in_range(g_strv_length(lines), 1, 20);
}

static void outcomes_follow_the_options(G_GNUC_UNUSED void **state) {
    static const struct {
        const char *options;
        bool gap;
        ReportOutcome outcome;
    } rows[] = {{"", true, REPORT_FINDINGS},
                {"--fail-on error", false, REPORT_CLEAN},
                {"--fail-on never", true, REPORT_INCOMPLETE},
                {"--fail-on never --allow-incomplete", true, REPORT_CLEAN},
                {"--disable all", false, REPORT_CLEAN},
                {"--disable all --enable le*", false, REPORT_FINDINGS},
                {"-o /dev/full", false, REPORT_FAILED}};
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        Report *report = open_report(TOOL_LINT, rows[i].options);
        report_add(report, finding_at(RULE_LEAK, "a.cu", 1));
        if (rows[i].gap)
            report_add_gap(report, absolute("b.cu"), "too large");
        const char *text = finish(report, rows[i].outcome);
        if (rows[i].gap)
            assert_contains(text, "not checked: b.cu: too large");
    }
}

static void comments_silence_only_what_they_name(G_GNUC_UNUSED void **state) {
    /* The directives are put together at run time, out of clang-tidy's sight. */
    g_autoptr(GString) source = g_string_new("a(); // @(leak)\n"
                                             "b(); // @(double-free, bugprone-x)\n"
                                             "// @NEXTLINE(le*): on purpose\n"
                                             "c();\n"
                                             "d(\"// @\");\n"
                                             "e(1'0); /* @ */\n"
                                             "// @BEGIN(leak)\n"
                                             "f();\n"
                                             "// @END(leak)\n"
                                             "// @BEGIN\n"
                                             "g(); // @ING\n");
    g_string_replace(source, "@", "NO@", 0);
    g_string_replace(source, "@", "LINT", 0);
    put_file("a.cu", source->str);
    Report *report = open_report(TOOL_GUARD, "");
    static const int lines[] = {1, 1, 2, 4, 5, 6, 8, 11};
    for (size_t i = 0; i < G_N_ELEMENTS(lines); i++)
        report_add(report, finding_at(RULE_LEAK, "a.cu", lines[i]));
    const char *text = finish(report, REPORT_FINDINGS);
    assert_contains(text, "at line 2 ");
    assert_contains(text, "at line 5 ");
    assert_contains(text, "at line 11 ");
    assert_contains(text, "3 warnings, 0 notes; 4 suppressed");
}

static Finding *finding_of_rank(int rank) {
    Finding *finding = finding_at(RULE_DOUBLE_FREE, "caf\xE9.cu", 3);
    RunContext run = {.call = "cudaFree(p)", .process = 100 + rank, .rank = rank, .time_ns = 5};
    finding_add_frame(finding, &run.stack, (StackFrame){.function = "f", .module = "/bin/app", .offset = 16});
    finding_set_run(finding, run);
    finding_add_edit(finding, (Edit){finding->place.file, 1, 2, "\xE9"});
    return finding;
}

static void json_loses_nothing(G_GNUC_UNUSED void **state) {
    g_autoptr(Finding) original = finding_of_rank(1);
    g_autoptr(json_t) record = finding_to_json(original);
    g_autoptr(Finding) copy = finding_from_json(record, NULL);
    g_autoptr(json_t) again = finding_to_json(copy);
    assert_true(json_equal(record, again));
    assert_string_equal(copy->place.file, absolute("caf\xE9.cu"));
    assert_string_equal(g_array_index(copy->edits, Edit, 0).text, "\xE9");
}

static void each_rank_gets_a_file_and_merging_adds_up(G_GNUC_UNUSED void **state) {
    Report *report = open_report(TOOL_GUARD, "--format json -o rank%r");
    report_add_process(report, 102, 2);
    report_add(report, finding_of_rank(0));
    report_add(report, finding_of_rank(1));
    report_count(report, "calls", "calls", 7);
    finish(report, REPORT_FINDINGS);
    assert_contains(file_text("rank1"), "\"process\":101");
    assert_contains(file_text("rank2"), "\"errors\":0");

    report = open_report(TOOL_GUARD, "");
    assert_true(report_merge(report, (char *[]){"rank0", "rank1", "rank2", NULL}, NULL, NULL));
    const char *text = finish(report, REPORT_FINDINGS);
    assert_contains(text, "seen 2 times");
    assert_contains(text, "calls: 7\n");
}

static void a_rank_is_vouched_for_by_its_own_file_alone(G_GNUC_UNUSED void **state) {
    Report *report = open_report(TOOL_GUARD, "--format json -o rank%r");
    for (int rank = 0; rank < 4; rank++) {
        jobs_add_rank(report_summary(report)->jobs, rank, 4);
        if (rank < 3) /* the last made no CUDA call, and so gets no file */
            report_add_process(report, 100 + rank, rank);
    }
    finish(report, REPORT_CLEAN);

    report = open_report(TOOL_GUARD, "");
    assert_true(report_merge(report, (char *[]){"rank0", "rank2", NULL}, NULL, NULL));
    assert_contains(finish(report, REPORT_INCOMPLETE), "not checked: rank 1 of 4 is not");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(text_shows_the_line_the_story_and_the_remedy),
        SCRATCH_TEST(the_order_of_arrival_does_not_show),
        SCRATCH_TEST(the_more_severe_repeat_tells_the_story),
        SCRATCH_TEST(a_thousand_unchecked_calls_do_not_bury_an_error),
        SCRATCH_TEST(outcomes_follow_the_options),
        SCRATCH_TEST(comments_silence_only_what_they_name),
        SCRATCH_TEST(json_loses_nothing),
        SCRATCH_TEST(each_rank_gets_a_file_and_merging_adds_up),
        SCRATCH_TEST(a_rank_is_vouched_for_by_its_own_file_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
