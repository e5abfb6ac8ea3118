/* The quick look at a file's tokens. */
#include "analyzer/project/files/scan.h"
#include "analyzer/project/settings/limits.h"
#include "tests/unit/project/scratch.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Scan, scan_free)

static Scan *scan(const char *text) {
    return scan_text(text, strlen(text));
}

static bool holds(GHashTable *names, const char *name) {
    return g_hash_table_contains(names, g_intern_string(name));
}

static void tells_certain_includes_from_conditional_ones(G_GNUC_UNUSED void **state) {
    g_autoptr(Scan) s = scan("\xEF\xBB\xBF#ifndef A_H\r\n#define A_H\r\n # include \\\r\n <vector> // x\r\n"
                             "#if defined(USE_CUDA)\r\n#include \"cuda.h\"\r\n#else\r\n#include \"cpu.h\"\r\n#endif\r\n"
                             "#if __has_include(<x/y.h>)\r\n#endif\r\n#include MACRO\r\n#endif\r\n");
    assert_int_equal(s->includes->len, 4);
    const Include *includes = (const Include *)s->includes->data;
    assert_string_equal(includes[0].name, "vector");
    assert_true(includes[0].angled && includes[0].is_certain);
    assert_string_equal(includes[1].enabler, "USE_CUDA");
    assert_false(includes[1].angled || includes[1].is_certain);
    assert_null(includes[2].enabler);
    assert_true(includes[3].is_probe);
}

static void ignores_comments_and_literals(G_GNUC_UNUSED void **state) {
    g_autoptr(Scan) s = scan("// cudaFree(p) \\\n cudaFree(p)\n/*\n#include \"a.h\"\n*/ int n = 1'000; char c = '\"';\n"
                             "auto a = \"\\\" cudaFree(\", b = R\"x(\n#include \"b.h\"\n)\" k<<<1,1>>>() )x\";\n"
                             "void customer(); int cursor;");
    assert_false(s->names_cuda);
    assert_int_equal(s->includes->len, 0);
    g_autoptr(Scan) call = scan("int n = 1'000; void f() { cublasCreate (&h); }");
    assert_true(call->calls_cuda);
    assert_false(call->needs_cuda_mode);
}

static void tells_definitions_from_calls(G_GNUC_UNUSED void **state) {
    g_autoptr(Scan) s = scan("int declared(int);\nstatic int hidden(void) { return used(1); }\n"
                             "namespace n { struct S { S() : x(0) {} void method() const { if (x) { inner(); } } }; }\n"
                             "#ifdef A\nint main(int a) {\n#else\nint main() {\n#endif\n}\nvoid last() {}");
    assert_true(scan_defines_main(s));
    assert_true(holds(s->defined_functions, "method") && holds(s->defined_functions, "last"));
    assert_false(holds(s->defined_functions, "declared") || holds(s->defined_functions, "hidden"));
    assert_true(holds(s->called_functions, "used") && holds(s->called_functions, "inner"));
    assert_false(holds(s->called_functions, "declared") || holds(s->called_functions, "if"));
}

static void refuses_only_past_the_nesting_limit(G_GNUC_UNUSED void **state) {
    g_autofree char *text = g_strnfill(MAX_NESTING + 1, '(');
    g_autoptr(Scan) past = scan(text);
    g_autoptr(Scan) within = scan(text + 1);
    assert_non_null(past->refusal);
    assert_null(within->refusal);
}

static void refuses_what_is_not_text(G_GNUC_UNUSED void **state) {
    g_autoptr(Scan) wide = scan_text("\xFF\xFEi\0n\0t\0", 8);
    assert_non_null(strstr(wide->refusal, "UTF-16"));
    assert_non_null(strstr(scan_file(scratch_path("absent.cu"))->refusal, "No such file"));
    assert_null(scan_file(scratch_write("empty.cu", ""))->refusal);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tells_certain_includes_from_conditional_ones),
        cmocka_unit_test(ignores_comments_and_literals),
        cmocka_unit_test(tells_definitions_from_calls),
        cmocka_unit_test(refuses_only_past_the_nesting_limit),
        cmocka_unit_test(refuses_what_is_not_text),
    };
    return cmocka_run_group_tests(tests, scratch_create, scratch_remove);
}
