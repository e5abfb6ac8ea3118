/* How the engine weighs paths, on small C functions. */
#include "analyzer/checks/checks.h"
#include "analyzer/engine/engine.h"
#include "analyzer/frontend/frontend.h"

#include <glib/gstdio.h>
#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

static const char PRELUDE[] = "#include <cuda_runtime_api.h>\n#include <stdlib.h>\n"
                              "#define OK(call) do { if (call) abort(); } while (0)\n"
                              "#define NEW(p) OK(cudaMalloc((void **)&(p), 64))\n";

static IrUnit *parse(const char *code) {
    g_autofree char *file = NULL;
    g_close(g_file_open_tmp("paths-XXXXXX.c", &file, NULL), NULL);
    g_autofree char *text = g_strconcat(PRELUDE, code, NULL);
    assert_true(g_file_set_contents(file, text, -1, NULL));
    g_autoptr(GPtrArray) dependencies = g_ptr_array_new_with_free_func(g_free);
    const char *flags[] = {"-x", "c", NULL};
    IrUnit *unit =
        frontend_parse(&(ParseRequest){.file = file, .flags = flags, .cuda_path = CUDA_ROOT}, dependencies, NULL);
    g_unlink(file);
    assert_non_null(unit);
    return unit;
}

/* `expected` lists the errors and warnings as "severity rule;". */
static void expect(const char *expected, const char *code) {
    IrUnit *unit = parse(code);
    g_autoptr(GPtrArray) units = g_ptr_array_new();
    g_ptr_array_add(units, unit);
    GPtrArray *programs = ir_link(units);
    g_autoptr(Spaces) spaces = spaces_infer(programs, NULL);
    EngineResult result =
        engine_analyze(g_ptr_array_index(programs, 0), &(EngineSettings){.checks = ALL_CHECKS, .spaces = spaces});
    g_autoptr(GString) found = g_string_new("");
    for (guint i = 0; i < result.findings->len; i++) {
        g_autoptr(Finding) finding = g_ptr_array_index(result.findings, i);
        if (finding->severity > SEVERITY_NOTE)
            g_string_append_printf(found, "%s %s;", severity_name(finding->severity), rule_get(finding->rule)->name);
    }
    g_ptr_array_unref(result.findings);
    g_array_unref(result.gaps);
    g_ptr_array_unref(result.functions);
    g_ptr_array_unref(programs);
    ir_unit_free(unit);
    assert_string_equal(found->str, expected);
}

static void wrong_on_every_path_is_an_error_and_on_some_a_warning(void **unused G_GNUC_UNUSED) {
    expect("error double-free;", "void f(void) { int *p; NEW(p); OK(cudaFree(p)); OK(cudaFree(p)); }");
    expect("warning double-free;", "void f(int a) { int *p; NEW(p); if (a) OK(cudaFree(p)); OK(cudaFree(p)); }");
}

static void correlated_branches_go_together(void **unused G_GNUC_UNUSED) {
    expect("", "int f(int gpu) { int *p, x = 0; if (gpu) NEW(p); else p = calloc(1, 64);"
               "if (!gpu) x = *p; if (gpu) OK(cudaFree(p)); else free(p); return x; }");
}

static void unseen_code_makes_a_pointer_silent(void **unused G_GNUC_UNUSED) {
    expect("warning leak;", "void f(void) { int *p; NEW(p); }");
    expect("", "void keep(int *); void f(void) { int *p; NEW(p); keep(p); }");
}

static void loops_of_unknown_length_pair_up(void **unused G_GNUC_UNUSED) {
    expect("", "void f(int n) { int *p[99]; for (int i = 0; i < n; i++) NEW(p[i]);"
               "for (int i = 0; i < n; i++) OK(cudaFree(p[i])); }");
    expect("warning leak;", "void f(int n) { int *p = 0; for (int i = 0; i < n; i++) NEW(p); OK(cudaFree(p)); }");
}

static void sizes_compare_without_their_values(void **unused G_GNUC_UNUSED) {
    expect("error copy-out-of-bounds;", "void f(size_t n) { int *p; OK(cudaMalloc((void **)&p, n * sizeof *p));"
                                        "OK(cudaMemset(p + 1, 0, n * sizeof *p)); OK(cudaFree(p)); }");
}

static void a_later_last_error_check_covers_a_call(void **unused G_GNUC_UNUSED) {
    expect("warning unchecked-call;", "void f(void) { cudaSetDevice(1); }");
    expect("", "void f(void) { cudaSetDevice(1); OK(cudaGetLastError()); }");
}

static void recursion_ends(void **unused G_GNUC_UNUSED) {
    expect("error host-deref-device-ptr;",
           "int depth(int *p, int n) { return n ? depth(p, n - 1) + 1 : *p; }"
           "int f(int n) { int *p; NEW(p); n = depth(p, n); OK(cudaFree(p)); return n; }");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(wrong_on_every_path_is_an_error_and_on_some_a_warning),
        cmocka_unit_test(correlated_branches_go_together),
        cmocka_unit_test(unseen_code_makes_a_pointer_silent),
        cmocka_unit_test(loops_of_unknown_length_pair_up),
        cmocka_unit_test(sizes_compare_without_their_values),
        cmocka_unit_test(a_later_last_error_check_covers_a_call),
        cmocka_unit_test(recursion_ends),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
