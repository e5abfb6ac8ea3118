/* Edits reach the file whole, once, and without disturbing any other byte. */
#include "tests/unit/report/support.h"

#include <sys/stat.h>
#include <unistd.h>

static Report *fixing(const char *source, bool as_diff) {
    put_file("a.cu", source);
    Report *report = open_report(TOOL_LINT, "");
    report_request_fixes(report, as_diff);
    return report;
}

/* Each finding gets a line of its own, in the order of these calls. */
static Finding *with_edit(Finding *finding, size_t offset, size_t length, const char *text) {
    static int line;
    finding = finding ? finding : finding_at(RULE_UNCHECKED_CALL, "a.cu", ++line);
    finding_add_edit(finding, (Edit){absolute("a.cu"), offset, length, text});
    return finding;
}

static void encoding_line_endings_mode_and_links_stay(G_GNUC_UNUSED void **state) {

    Report *report = fixing("\xEF\xBB\xBF"
                            "f(); // \xE9\r\ng();",
                            false);
    assert_false(rename("a.cu", "real.cu") || symlink("real.cu", "a.cu") || chmod("real.cu", 0750));
    report_add(report, with_edit(with_edit(NULL, 3, 0, "CHECK("), 6, 0, ")"));
    report_add(report, with_edit(NULL, 18, 0, "\nlast();"));
    assert_contains(finish(report, REPORT_CLEAN), "findings fixed: 2");
    assert_string_equal(file_text("real.cu"), "\xEF\xBB\xBF"
                                              "CHECK(f()); // \xE9\r\ng();\r\nlast();");
    struct stat status;
    assert_int_equal(stat("real.cu", &status), 0);
    assert_int_equal(status.st_mode & 0777, 0750);
    assert_true(g_file_test("a.cu", G_FILE_TEST_IS_SYMLINK));
}

static void edits_through_two_hard_links_meet_in_one_file(G_GNUC_UNUSED void **state) {
    Report *report = fixing("f(); g();\n", false);
    assert_int_equal(link("a.cu", "b.cu"), 0);
    Finding *other = finding_at(RULE_UNCHECKED_CALL, "b.cu", 1);
    finding_add_edit(other, (Edit){absolute("b.cu"), 5, 1, "G"});
    report_add(report, other);
    report_add(report, with_edit(NULL, 0, 1, "F"));
    finish(report, REPORT_CLEAN);
    assert_string_equal(file_text("a.cu"), "F(); G();\n");
    assert_string_equal(file_text("b.cu"), "F(); G();\n");
}

static void a_repeated_edit_goes_in_once_and_an_overlap_waits_whole(G_GNUC_UNUSED void **state) {
    Report *report = fixing("free(p);\n", false);
    report_add(report, with_edit(NULL, 0, 4, "cudaFree"));
    report_add(report, with_edit(NULL, 0, 4, "cudaFree"));
    report_add(report, with_edit(with_edit(NULL, 7, 0, ")"), 2, 3, "x"));
    report_add(report, with_edit(with_edit(NULL, 0, 0, "CHECK("), 7, 0, "/**/)"));
    report_add(report, with_edit(NULL, 5, 100, "past the end"));
    const char *text = finish(report, REPORT_FINDINGS);
    assert_string_equal(file_text("a.cu"), "CHECK(cudaFree(p)/**/);\n");
    assert_contains(text, "run --fix again");
    assert_contains(text, "2 warnings");
}

static void a_file_saved_meanwhile_is_left_alone(G_GNUC_UNUSED void **state) {
    Report *report = fixing("f();\n", false);
    report_add(report, with_edit(NULL, 0, 1, "g"));
    g_usleep(30000); /* longer than a tick of the file system's clock */
    put_file("a.cu", "newer();\n");
    finish(report, REPORT_FAILED);
    assert_string_equal(file_text("a.cu"), "newer();\n");
}

static void a_diff_changes_no_file(G_GNUC_UNUSED void **state) {
    const char *source = "a\nb\nc\nd\ne\nf\ng\nh\ni\nj";
    Report *report = fixing(source, true);
    report_add(report, with_edit(NULL, 1, 0, "\nnew"));
    report_add(report, with_edit(NULL, 18, 1, "J"));
    assert_string_equal(finish(report, REPORT_FINDINGS), "--- a/a.cu\n+++ b/a.cu\n"
                                                         "@@ -1,4 +1,5 @@\n a\n+new\n b\n c\n d\n"
                                                         "@@ -7,4 +8,4 @@\n g\n h\n i\n"
                                                         "-j\n\\ No newline at end of file\n"
                                                         "+J\n\\ No newline at end of file\n");
    assert_string_equal(file_text("a.cu"), source);
}

/* Applies a diff of one file, and holds it to every number and line that it states. */
static char *patched(const char *source, const char *diff) {
    GString *out = g_string_new(NULL);
    g_auto(GStrv) hunks = g_regex_split_simple("^@@ -(\\d+),(\\d+) \\+(\\d+),(\\d+) @@\n", diff, G_REGEX_MULTILINE, 0);
    long old_line = 1, new_line = 1;
    for (char **hunk = hunks + (*hunks != NULL); *hunk; hunk += 5) {
        long old_count = strtol(hunk[1], NULL, 10), new_count = strtol(hunk[3], NULL, 10);
        for (; old_line < strtol(hunk[0], NULL, 10) + !old_count; old_line++, new_line++) {
            size_t length = strcspn(source, "\n") + 1;
            g_string_append_len(out, source, (gssize)length);
            source += length;
        }
        assert_int_equal(new_line, strtol(hunk[2], NULL, 10) + !new_count);
        for (const char *line = hunk[4], *next; *line; line = next) {
            next = strchr(line, '\n') + 1;
            size_t length = (size_t)(next - line) - 1 - (*next == '\\');
            if (*line == ' ' || *line == '-') {
                assert_int_equal(strncmp(source, line + 1, length), 0);
                source += length, old_line++, old_count--;
            }
            if (*line == ' ' || *line == '+') {
                g_string_append_len(out, line + 1, (gssize)length);
                new_line++, new_count--;
            }
        }
        assert_true(old_count == 0 && new_count == 0);
    }
    return g_string_free(g_string_append(out, source), false);
}

static char *random_text(GRand *random, int longest) {
    int length = g_rand_int_range(random, 0, longest + 1);
    char *text = g_malloc0(length + 1);
    for (int i = 0; i < length; i++)
        text[i] = "ab\n"[g_rand_int_range(random, 0, 3)];
    return text;
}

static const char *fix_at_random(const char *source, guint32 seed, bool as_diff) {
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    Report *report = fixing(source, as_diff);
    for (int i = g_rand_int_range(random, 1, 7); i > 0; i--) {
        g_autofree char *text = random_text(random, 4);
        size_t offset = (size_t)g_rand_int_range(random, 0, (int)strlen(source) + 1);
        report_add(report, with_edit(NULL, offset, (size_t)g_rand_int_range(random, 0, 4), text));
    }
    assert_int_not_equal(report_finish(report, NULL), REPORT_FAILED);
    report_free(report);
    return file_text(as_diff ? "out" : "a.cu");
}

static void a_diff_does_what_the_fix_does(G_GNUC_UNUSED void **state) {
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (guint32 seed = 0; seed < 150; seed++) {
        g_autofree char *source = random_text(random, seed % 2 ? 8 : 120);
        g_autofree char *expected = patched(source, fix_at_random(source, seed, true));
        assert_string_equal(fix_at_random(source, seed, false), expected);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(encoding_line_endings_mode_and_links_stay),
        SCRATCH_TEST(edits_through_two_hard_links_meet_in_one_file),
        SCRATCH_TEST(a_repeated_edit_goes_in_once_and_an_overlap_waits_whole),
        SCRATCH_TEST(a_file_saved_meanwhile_is_left_alone),
        SCRATCH_TEST(a_diff_changes_no_file),
        SCRATCH_TEST(a_diff_does_what_the_fix_does),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
