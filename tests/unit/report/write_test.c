/* A write changes a file's contents and nothing else, and one that fails changes nothing. */
#include "report/write.h"
#include "tests/unit/report/support.h"

#include <sys/resource.h>
#include <sys/xattr.h>
#include <unistd.h>

static bool write_text(const char *path, const char *text) {
    g_autoptr(GString) contents = g_string_new(text);
    return file_write(path, contents, NULL);
}

static struct stat status_of(const char *path) {
    struct stat status;
    assert_int_equal(stat(path, &status), 0);
    return status;
}

static int count_files(void) {
    g_autoptr(GDir) folder = g_dir_open(".", 0, NULL);
    int count = 0;
    while (g_dir_read_name(folder))
        count++;
    return count;
}

static void links_of_both_kinds_stay(G_GNUC_UNUSED void **state) {
    put_file("sub/real", "a longer text");
    assert_false(link("sub/real", "hard") || symlink("real", "sub/soft") || symlink("sub/soft", "softer") ||
                 symlink("sub/new", "dangling"));
    assert_true(write_text("softer", "short") && write_text("dangling", "made"));
    assert_string_equal(file_text("hard"), "short");
    assert_string_equal(file_text("sub/new"), "made");
    assert_true(g_file_test("softer", G_FILE_TEST_IS_SYMLINK) && g_file_test("dangling", G_FILE_TEST_IS_SYMLINK));
    assert_int_equal(count_files(), 4);
}

static void the_mode_and_the_owner_stay(G_GNUC_UNUSED void **state) {
    static const mode_t modes[] = {0600, 0666, 02750};
    for (size_t i = 0; i < G_N_ELEMENTS(modes); i++) {
        put_file("a", "old");
        assert_false((geteuid() == 0 && chown("a", 1234, 567)) || chmod("a", modes[i]));
        struct stat before = status_of("a");
        assert_true(write_text("a", "new"));
        struct stat after = status_of("a");
        assert_true(after.st_mode == before.st_mode && after.st_uid == before.st_uid && after.st_gid == before.st_gid);
    }
}

/* The kernel's form of: the owner reads and writes, and user 1234 reads. */
static const char access_list[] = "\2\0\0\0"
                                  "\1\0\6\0\377\377\377\377"
                                  "\2\0\4\0\322\4\0\0"
                                  "\4\0\0\0\377\377\377\377"
                                  "\20\0\4\0\377\377\377\377"
                                  "\40\0\0\0\377\377\377\377";

static void extended_attributes_stay_and_none_is_gained(G_GNUC_UNUSED void **state) {
    enum { LIST_BYTES = sizeof access_list - 1 };
    put_file("marked", "old");
    put_file("plain", "old");
    if (setxattr("marked", "user.note", "kept", 4, 0) ||
        setxattr("marked", "system.posix_acl_access", access_list, LIST_BYTES, 0))
        skip(); /* this file system has none */
    assert_true(write_text("marked", "new"));
    char value[LIST_BYTES];
    assert_int_equal(getxattr("marked", "user.note", value, sizeof value), 4);
    assert_int_equal(getxattr("marked", "system.posix_acl_access", value, sizeof value), LIST_BYTES);
    assert_memory_equal(value, access_list, LIST_BYTES);

    assert_int_equal(setxattr(".", "system.posix_acl_default", access_list, LIST_BYTES, 0), 0);
    assert_true(write_text("plain", "new"));
    assert_int_equal(getxattr("plain", "system.posix_acl_access", value, sizeof value), -1);
    assert_string_equal(file_text("plain"), "new");
}

static void a_failed_write_loses_nothing_and_leaves_nothing(G_GNUC_UNUSED void **state) {
    put_file("alone", "0123456789");
    put_file("linked", "0123456789");
    assert_int_equal(link("linked", "twin"), 0);
    struct rlimit usual;
    getrlimit(RLIMIT_FSIZE, &usual);
    for (rlim_t bytes = 5; bytes <= 15; bytes += 10) {
        const char *text = "more than fifteen bytes";
        setrlimit(RLIMIT_FSIZE, &(struct rlimit){bytes, usual.rlim_max});
        bool any = write_text("alone", text) || write_text("linked", text) || write_text("new", text);
        setrlimit(RLIMIT_FSIZE, &usual);
        assert_false(any);
        assert_string_equal(file_text("alone"), "0123456789");
        assert_string_equal(file_text("twin"), "0123456789");
        assert_int_equal(count_files(), 3);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(links_of_both_kinds_stay),
        SCRATCH_TEST(the_mode_and_the_owner_stay),
        SCRATCH_TEST(extended_attributes_stay_and_none_is_gained),
        SCRATCH_TEST(a_failed_write_loses_nothing_and_leaves_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
