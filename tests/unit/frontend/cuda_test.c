/* What the IR says of CUDA's own constructs, and of how the user wrote a call. */
#include "tests/unit/frontend/support.h"

#include <glib/gstdio.h>
#include <string.h>

static const char source[] =
    "#include <assert.h>\n"
    "#include <typeinfo>\n"
    "#include <vector>\n"
    "#define CHECK(call) do { if ((call) != cudaSuccess) abort(); } while (0)\n"
    "__managed__ int managed; __constant__ float table[4]; extern __shared__ char dynamic[];\n"
    "__global__ void __launch_bounds__(128) kernel(float *p) { p[0] = dynamic[0]; }\n"
    "void launches(float *p, int n, dim3 grid, cudaStream_t s) {\n"
    "    kernel<<<n / 2, 64>>>(p);\n"
    "    kernel<< <grid, {8, 8}, 4, s>> >(p);\n"
    "}\n"
    "void calls(float **rows, int i) {\n"
    "    cudaMalloc((void **)&rows[i], 4);\n"
    "    if (i) cudaDeviceSynchronize();\n"
    "    (void)cudaGetLastError();\n"
    "    CHECK(cudaMemset(rows[i], 1.0, 4));\n"
    "    assert(cudaFree(*rows) == cudaSuccess);\n"
    "    cudaMemcpyToSymbol(table, rows, 4);\n"
    "}\n"
    "template <class T> size_t measure() { return sizeof(T *) + (typeid(T) == typeid(float)); }\n"
    "size_t use() { return measure<short>(); }\n"
    "void regions(int n) {\n"
    "#pragma omp parallel num_threads(n)\n"
    "    {\n"
    "#pragma omp single\n"
    "        n = 0;\n"
    "    }\n"
    "}\n"
    "void containers() { std::vector<float *> v(2); for (float *p : v) cudaFree(p); }\n"
    "texture<float> old;\n"
    "int removed(cudaDeviceProp p) { cudaThreadSynchronize(); cudaUnbindTexture(old); return max(p.clockRate, 1); }\n";

static int lower(void **state) {
    *state = lower_text("a.cu", source);
    return 0;
}

static int release(void **state) {
    ir_unit_free(*state);
    return 0;
}

static void all_that_nvcc_reads_parses(void **state) {
    const IrUnit *unit = *state;
    assert_string_equal(unit->gap_count ? unit->gaps[0].message : "", "");
}

static void globals_have_their_memory_space(void **state) {
    const IrUnit *unit = *state;
    assert_int_equal(unit->globals[0]->space, IR_GLOBAL_MANAGED);
    assert_int_equal(unit->globals[1]->space, IR_GLOBAL_DEVICE);
    assert_true(function_named(unit, "kernel")->is_kernel);
    assert_int_equal(function_named(unit, "kernel")->max_threads, 128);
}

static void a_launch_keeps_its_configuration_as_written(void **state) {
    const IrInstruction *launch = instruction_of(function_named(*state, "launches"), IR_LAUNCH, 0);
    assert_int_equal(launch->argument_count, IR_LAUNCH_CONFIG_ARGUMENTS + 1);
    assert_string_equal(launch->arguments[4].text, "n / 2");
    assert_int_equal(launch->arguments[5].integer, 64);
    assert_int_equal(launch->arguments[3].kind, IR_INTEGER);
    assert_memory_equal(source + launch->location.begin, "kernel<<<n / 2, 64>>>(p);",
                        launch->location.end - launch->location.begin + 1);
}

static void spaced_chevrons_and_braces_are_read(void **state) {
    const IrInstruction *launch = instruction_of(function_named(*state, "launches"), IR_LAUNCH, 1);
    assert_non_null(launch);
    assert_int_equal(launch->arguments[2].integer, 4);
    assert_int_equal(launch->arguments[5].kind, IR_NONE);
    assert_string_equal(launch->arguments[3].text, "s");
    assert_int_equal(source[launch->arguments[6].begin], 'p');
}

static void a_call_tells_where_it_stands(void **state) {
    const IrFunction *calls = function_named(*state, "calls");
    assert_int_equal(call_of(calls, "cudaMalloc")->flags, IR_STATEMENT);
    assert_int_equal(call_of(calls, "cudaDeviceSynchronize")->flags, IR_SOLE_BODY);
    assert_int_equal(call_of(calls, "cudaGetLastError")->flags, IR_VOIDED);
    assert_int_equal(call_of(calls, "cudaFree")->flags, IR_IN_ASSERT);
    assert_string_equal(call_of(calls, "cudaMemset")->macro, "CHECK");
    assert_int_equal(call_of(calls, "cudaMemset")->location.column, 11);
}

static void arguments_keep_their_words_and_types(void **state) {
    const IrFunction *calls = function_named(*state, "calls");
    assert_string_equal(call_of(calls, "cudaMalloc")->arguments[0].text, "&rows[i]");
    assert_string_equal(call_of(calls, "cudaMalloc")->arguments[0].written_type->name, "float **");
    assert_string_equal(call_of(calls, "cudaMemset")->arguments[1].written_type->name, "double");
    assert_int_equal(call_of(calls, "cudaMemcpyToSymbol")->arguments[0].kind, IR_GLOBAL);
    assert_int_equal(call_of(calls, "cudaMemcpyToSymbol")->argument_count, 5);
}

static void a_template_parameter_is_the_type_given(void **state) {
    const IrFunction *measure = function_named(*state, "measure");
    assert_string_equal(instruction_of(measure, IR_SIZEOF, 0)->type->name, "short *");
    assert_string_equal(instruction_of(measure, IR_CALL, 0)->arguments[0].string, "short");
    assert_string_equal(instruction_of(measure, IR_CALL, 0)->arguments[1].string, "float");
}

static void pragmas_open_parallel_regions(void **state) {
    const IrFunction *regions = function_named(*state, "regions");
    assert_int_equal(instruction_of(regions, IR_PARALLEL_BEGIN, 0)->a.kind, IR_TEMP);
    assert_int_equal(instruction_of(regions, IR_PARALLEL_BEGIN, 1)->a.integer, 1);
    assert_non_null(instruction_of(regions, IR_PARALLEL_END, 1));
}

static void a_library_class_is_only_declared(void **state) {
    const IrFunction *containers = function_named(*state, "containers");
    assert_int_equal(call_of(containers, "std::vector::operator[]")->a.function->block_count, 0);
    assert_string_equal(call_of(containers, "std::vector::~vector")->a.function->owner->arguments[0]->name, "float *");
}

static void a_precompiled_header_changes_nothing(G_GNUC_UNUSED void **state) {
    g_autofree char *folder = g_dir_make_tmp(NULL, NULL), *header = g_build_filename(folder, "h.h", NULL);
    g_autofree char *output = g_build_filename(folder, "h.pch", NULL), *file = g_build_filename(folder, "a.cu", NULL);
    const char *flags[] = {"-x", "cuda", "-std=gnu++20", NULL};
    g_autoptr(GPtrArray) dependencies = g_ptr_array_new_with_free_func(g_free);
    assert_true(g_file_set_contents(header, "#include <vector>\n", -1, NULL));
    assert_true(g_file_set_contents(file, source, -1, NULL));
    assert_true(frontend_precompile(&(ParseRequest){.file = header, .flags = flags, .cuda_path = CUDA_ROOT}, output,
                                    dependencies, NULL));
    g_autoptr(IrUnit) fast = frontend_parse(
        &(ParseRequest){.file = file, .flags = flags, .cuda_path = CUDA_ROOT, .precompiled_header = output},
        dependencies, NULL);
    g_autoptr(IrUnit) plain = lower_file(file);
    assert_non_null(fast);
    g_autofree char *fast_text = printed(fast), *plain_text = printed(plain);
    assert_string_equal(fast_text, plain_text);
    g_remove(header);
    g_remove(output);
    g_remove(file);
    g_rmdir(folder);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(all_that_nvcc_reads_parses),
        cmocka_unit_test(globals_have_their_memory_space),
        cmocka_unit_test(a_launch_keeps_its_configuration_as_written),
        cmocka_unit_test(spaced_chevrons_and_braces_are_read),
        cmocka_unit_test(a_call_tells_where_it_stands),
        cmocka_unit_test(arguments_keep_their_words_and_types),
        cmocka_unit_test(a_template_parameter_is_the_type_given),
        cmocka_unit_test(pragmas_open_parallel_regions),
        cmocka_unit_test(a_library_class_is_only_declared),
        cmocka_unit_test(a_precompiled_header_changes_nothing),
    };
    return cmocka_run_group_tests(tests, lower, release);
}
