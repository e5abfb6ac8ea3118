/* The cache's entries, and the manifests that say whether one is current. */
#include "analyzer/project/workers/cache.h"
#include "analyzer/project/workers/inputs.h"
#include "tests/unit/project/scratch.h"

#include <sys/stat.h>
#include <utime.h>

static const char *key(const char *name) {
    return cache_key((const char *[]){name, NULL});
}

static bool has(const Cache *cache, const char *name) {
    g_autoptr(GBytes) bytes = cache_get(cache, key(name), "ir");
    return bytes != NULL;
}

static void any_damage_makes_an_entry_absent(G_GNUC_UNUSED void **state) {
    g_autoptr(Cache) cache = cache_open(scratch_path("damaged"), NULL);
    cache_put(cache, key("a"), "ir", "pay\0load", 8);
    g_autoptr(GBytes) payload = cache_get(cache, key("a"), "ir");
    assert_int_equal(g_bytes_get_size(payload), 8);
    assert_memory_equal(g_bytes_get_data(payload, NULL), "pay\0load", 8);

    const char *path = cache_path(cache, key("a"), "ir");
    g_autofree char *stored = NULL;
    size_t size;
    assert_true(g_file_get_contents(path, &stored, &size, NULL));
    g_file_set_contents(cache_path(cache, key("b"), "ir"), stored, (gssize)size, NULL);
    assert_false(has(cache, "b"));
    for (size_t i = 0; i < size; i++) {
        g_file_set_contents_full(path, stored, (gssize)i, G_FILE_SET_CONTENTS_CONSISTENT, 0600, NULL);
        assert_false(has(cache, "a"));
        stored[i] ^= 1;
        g_file_set_contents_full(path, stored, (gssize)size, G_FILE_SET_CONTENTS_CONSISTENT, 0600, NULL);
        assert_false(has(cache, "a"));
        stored[i] ^= 1;
    }
}

static void trimming_removes_the_oldest_entries_and_nothing_else(G_GNUC_UNUSED void **state) {
    g_autoptr(Cache) cache = cache_open(scratch_path("trimmed"), NULL);
    const char *foreign = path_resolve(path_folder(cache_path(cache, key("a"), "ir")), "notes.txt");
    assert_true(g_file_set_contents(foreign, "mine", -1, NULL));
    char payload[1000] = {0};
    cache_put(cache, key("old"), "ir", payload, sizeof payload);
    cache_put(cache, key("new"), "ir", payload, sizeof payload);
    utime(cache_path(cache, key("old"), "ir"), &(struct utimbuf){1, 1});
    utime(foreign, &(struct utimbuf){1, 1});
    cache_trim(cache, 1500);
    assert_true(has(cache, "new") && !has(cache, "old"));
    assert_true(g_file_test(foreign, G_FILE_TEST_EXISTS));
}

static void a_temporary_cache_is_private_and_leaves_nothing(G_GNUC_UNUSED void **state) {
    Cache *cache = cache_open_temporary(NULL);
    cache_put(cache, key("a"), "ir", "x", 1);
    assert_true(has(cache, "a"));
    const char *folder = path_folder(cache_path(cache, key("a"), "ir"));
    struct stat status;
    assert_true(stat(folder, &status) == 0 && (status.st_mode & ACCESSPERMS) == S_IRWXU);
    cache_close(cache);
    assert_false(g_file_test(folder, G_FILE_TEST_EXISTS));
}

static GPtrArray *pair(const char *first, const char *second) {
    GPtrArray *paths = g_ptr_array_new();
    g_ptr_array_add(paths, (void *)scratch_path(first));
    g_ptr_array_add(paths, (void *)scratch_path(second));
    return paths;
}

static bool is_current(GBytes *manifest, const GPtrArray *folders, InputsTest test) {
    inputs_forget();
    return inputs_are_current(manifest, folders, test);
}

static void a_manifest_follows_content_and_new_headers(G_GNUC_UNUSED void **state) {
    scratch_write("a b.cu", "one");
    scratch_write("late/sub/h.h", "two");
    g_autoptr(GPtrArray) files = pair("a b.cu", "late/sub/h.h");
    g_autoptr(GPtrArray) folders = pair("early", "late");
    GString *text = g_string_new(NULL);
    struct timespec later = {inputs_now().tv_sec + 10, 0};
    assert_true(inputs_add_files(text, files, later));
    inputs_add_missing(text, "mpi.h");
    inputs_seal(text, folders);
    g_autoptr(GBytes) manifest = g_string_free_to_bytes(text);
    assert_true(is_current(manifest, folders, INPUTS_UNTOUCHED));

    utime(scratch_write("a b.cu", "ONE"), &(struct utimbuf){1, 1});
    assert_false(is_current(manifest, folders, INPUTS_SAME_CONTENT));
    utime(scratch_write("a b.cu", "one"), &(struct utimbuf){1, 1});
    assert_false(is_current(manifest, folders, INPUTS_UNTOUCHED));
    scratch_write("early/sub/unrelated.h", "");
    assert_true(is_current(manifest, folders, INPUTS_SAME_CONTENT));

    const char *newcomers[] = {"early/sub/h.h", "late/mpi.h"};
    for (size_t i = 0; i < G_N_ELEMENTS(newcomers); i++) {
        const char *path = scratch_write(newcomers[i], "");
        assert_false(is_current(manifest, folders, INPUTS_SAME_CONTENT));
        assert_int_equal(remove(path), 0);
        assert_true(is_current(manifest, folders, INPUTS_SAME_CONTENT));
    }
}

static void a_file_saved_during_the_parse_is_not_recorded(G_GNUC_UNUSED void **state) {
    struct timespec start = inputs_now();
    scratch_write("racing.cu", "x");
    g_autoptr(GPtrArray) files = pair("racing.cu", "racing.cu");
    g_autoptr(GString) manifest = g_string_new(NULL);
    assert_false(inputs_add_files(manifest, files, start));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_damage_makes_an_entry_absent),
        cmocka_unit_test(trimming_removes_the_oldest_entries_and_nothing_else),
        cmocka_unit_test(a_temporary_cache_is_private_and_leaves_nothing),
        cmocka_unit_test(a_manifest_follows_content_and_new_headers),
        cmocka_unit_test(a_file_saved_during_the_parse_is_not_recorded),
    };
    return cmocka_run_group_tests(tests, scratch_create, scratch_remove);
}
