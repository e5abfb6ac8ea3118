/* Lookups in the catalogue and the API table, and what every row must satisfy for the tools to rely on it. */
#include "rules/api.h"
#include "rules/catalogue.h"

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

static void every_rule_has_its_name_texts_and_page(void **state) {
    (void)state;
    for (RuleId id = 0; id < RULE_COUNT; id++) {
        const Rule *rule = rule_get(id);
        RuleId found = RULE_COUNT;
        assert_true(rule_find(rule->name, &found));
        assert_int_equal(found, id);
        assert_true(rule->tools && rule->summary[0] && rule->help[0]);
        assert_memory_equal(rule_page(id) + strlen("# "), rule->name, strlen(rule->name));
    }
    RuleId unused;
    assert_false(rule_find("leaks", &unused));
}

static void every_row_is_found_by_its_name(void **state) {
    (void)state;
    for (size_t i = 0; i < api_count(); i++)
        assert_ptr_equal(api_find(api_at(i)->name), api_at(i));
}

static void decorated_names_find_their_row(void **state) {
    (void)state;
    static const char *const names[][2] = {
        {"cudaMemcpy_ptds_v7000", "cudaMemcpy"},
        {"cuMemcpyHtoDAsync_v2_ptsz", "cuMemcpyHtoDAsync"},
        {"cuCtxCreate_v2", "cuCtxCreate"},
        {"cuCtxCreate_v4", "cuCtxCreate_v4"},
        {"cudaMemPrefetchAsync_ptsz_v8000", "cudaMemPrefetchAsync_v8000"},
        {"cudaMemPrefetchAsync_v2_v12020", "cudaMemPrefetchAsync"},
        {"cublasZgemm_v2_64", "cublasZgemm_v2"},
        {"__builtin_memcpy", "memcpy"},
        {"std::fread", "fread"},
        {"cub::DeviceReduce::Sum", "cub::DeviceReduce::Sum"},
    };
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        assert_string_equal(api_find(names[i][0])->name, names[i][1]);
    assert_string_equal(api_find_overload("cudaMallocAsync", 4)->name, "cudaMallocFromPoolAsync");
    assert_string_equal(api_find_overload("cudaMallocAsync", 3)->name, "cudaMallocAsync");
}

static void other_names_find_nothing(void **state) {
    (void)state;
    char long_name[1000] = {0};
    memset(long_name, 'x', sizeof long_name - 1);
    const char *const names[] = {"", "_v2", "free_list", "read_values", "cublasSaxpy", long_name};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        assert_null(api_find(names[i]));
}

static void actions_have_the_roles_that_they_need(void **state) {
    (void)state;
    static const struct {
        ApiAction action;
        ApiRole role;
    } needs[] = {
        {API_FREE, ARG_POINTER},
        {API_REGISTER, ARG_BYTES},
        {API_ALIAS, ARG_OUT_POINTER},
        {API_MEMSET, ARG_VALUE},
        {API_LAUNCH, ARG_KERNEL},
        {API_HOST_CALLBACK, ARG_USER_DATA},
        {API_SET_DEVICE, ARG_DEVICE},
        {API_CREATE_STREAM, ARG_OUT_STREAM},
        {API_CREATE_EVENT, ARG_OUT_EVENT},
        {API_DESTROY_STREAM, ARG_STREAM},
        {API_DESTROY_EVENT, ARG_EVENT},
        {API_RECORD_EVENT, ARG_STREAM},
        {API_WAIT_EVENT, ARG_EVENT},
        {API_SET_POINTER_MODE, ARG_VALUE},
        {API_BEGIN_CAPTURE, ARG_CAPTURE_MODE},
    };
    for (size_t i = 0; i < api_count(); i++) {
        const ApiFunction *row = api_at(i);
        for (size_t n = 0; n < sizeof needs / sizeof *needs; n++)
            if (row->action == needs[n].action && api_position(row, needs[n].role) < 0)
                fail_msg("%s lacks a role that its action needs", row->name);
        if (row->flags & API_ASYNC && api_position(row, ARG_STREAM) < 0 && api_position(row, ARG_LAUNCH_CONFIG) < 0)
            fail_msg("%s is asynchronous on no stream", row->name);
    }
}

static void families_and_statuses_are_known_without_a_row(void **state) {
    (void)state;
    ApiFamily family;
    assert_true(api_family_of("cudnnRNNForward", &family));
    assert_int_equal(family, API_LIBRARY);
    assert_true(api_family_of("cuTexRefCreate", &family));
    assert_int_equal(family, API_DRIVER);
    assert_false(api_family_of("cumulative_sum", &family));
    assert_false(api_family_of("malloc", &family));
    assert_true(api_is_status_type("enum cudaError"));
    assert_true(api_is_status_type("cufftResult_t"));
    assert_false(api_is_status_type("cudaErrorLog"));
}

static void only_known_versions_are_known_symbols(void **state) {
    (void)state;
    static const char *const known[] = {"cudaMalloc", "cudaMemcpy_ptds_v7000", "cuMemcpyHtoDAsync_v2_ptsz",
                                        "cudaLaunchHostFunc_v2_ptsz_v13020", "cudaMemAdvise_v8000"};
    static const char *const newer[] = {"cudaMalloc_v2", "cudaMalloc_v14000", "cuMemAlloc_v3", "cudaTeleport", ""};
    for (size_t i = 0; i < sizeof known / sizeof *known; i++) {
        assert_true(api_knows_symbol(known[i]));
        assert_false(api_knows_symbol(newer[i]));
    }
}

static void transfers_return_as_on_a_card(void **state) {
    (void)state;
    static const struct {
        const char *name;
        MemorySpace to, from;
        ApiReturn when;
    } facts[] = {
        {"cudaMemcpyAsync", SPACE_PINNED, SPACE_PINNED, RETURNS_DONE},
        {"cudaMemcpyAsync", SPACE_HOST, SPACE_DEVICE, RETURNS_DONE},
        {"cudaMemcpyAsync", SPACE_PINNED, SPACE_DEVICE, RETURNS_AT_ONCE},
        {"cudaMemcpyAsync", SPACE_DEVICE, SPACE_HOST, RETURNS_STAGED},
        {"cudaMemcpyAsync", SPACE_PINNED, SPACE_UNKNOWN, RETURNS_UNKNOWN},
        {"cudaMemcpy", SPACE_DEVICE, SPACE_DEVICE, RETURNS_AT_ONCE},
        {"cudaMemcpy", SPACE_DEVICE, SPACE_HOST, RETURNS_STAGED_IN_ORDER},
        {"cudaMemcpy", SPACE_DEVICE, SPACE_PINNED, RETURNS_DONE},
        {"cudaMemcpyPeer", SPACE_UNKNOWN, SPACE_UNKNOWN, RETURNS_AT_ONCE},
        {"cudaMemset", SPACE_MANAGED, SPACE_UNKNOWN, RETURNS_DONE},
        {"cudaMemset", SPACE_DEVICE, SPACE_UNKNOWN, RETURNS_AT_ONCE},
        {"cudaMemsetAsync", SPACE_PINNED, SPACE_UNKNOWN, RETURNS_AT_ONCE},
    };
    for (size_t i = 0; i < sizeof facts / sizeof *facts; i++)
        assert_int_equal(api_transfer_return(api_find(facts[i].name), facts[i].to, facts[i].from), facts[i].when);
    assert_true(api_library_enqueues(api_find("cublasSaxpy_v2")));
    assert_false(api_library_enqueues(api_find("cublasSdot_v2")));
    assert_false(api_library_enqueues(api_find("cusparseCreateCsr")));
}

static void captures_refuse_as_on_a_card(void **state) {
    (void)state;
    static const struct {
        const char *name;
        ApiCaptureCall call;
        ApiCaptureFault fault;
    } facts[] = {
        {"cudaHostRegister", {.is_restricted = true}, CAPTURE_MODE_FORBIDS},
        {"cudaStreamQuery", {.is_restricted = true, .in_other_stream = true}, CAPTURE_MODE_FORBIDS},
        {"cudaStreamQuery", {.in_other_stream = true}, CAPTURE_ALLOWS},
        {"cudaStreamQuery", {.in_captured_stream = true}, CAPTURE_CANNOT_WAIT},
        {"cudaMallocAsync", {.is_restricted = true, .in_captured_stream = true}, CAPTURE_ALLOWS},
        {"cudaMallocAsync", {.is_restricted = true, .in_other_stream = true}, CAPTURE_MODE_FORBIDS},
        {"cudaFreeAsync", {.in_captured_stream = true}, CAPTURE_ALLOWS},
        {"cudaFreeAsync", {.in_captured_stream = true, .frees_older_memory = true}, CAPTURE_CANNOT_RECORD},
        {"cudaMemcpy", {.in_legacy_stream = true}, CAPTURE_CANNOT_WAIT},
        {"cudaStreamIsCapturing", {.in_legacy_stream = true}, CAPTURE_ALLOWS},
    };
    for (size_t i = 0; i < sizeof facts / sizeof *facts; i++)
        assert_int_equal(api_capture_fault(api_find(facts[i].name), facts[i].call), facts[i].fault);
}

static void questions_start_the_driver(void **state) {
    (void)state;
    assert_true(api_starts_driver(api_find("cudaDriverGetVersion")));
    assert_true(api_fails_after_fork(api_find("cudaGetDevice")));
    assert_true(api_fails_after_fork(api_find("cudaGetDeviceProperties")));
    assert_false(api_starts_driver(api_find("cuDriverGetVersion")));
    assert_true(api_starts_driver(api_find("cudaGetLastError")));
    assert_false(api_fails_after_fork(api_find("cudaGetLastError")));
    assert_false(api_starts_driver(api_find("cudaRuntimeGetVersion")));
}

static void operands_are_found_in_structs(void **state) {
    (void)state;
    ApiPlace kind = api_locate(api_find("cudaMemcpy3DAsync"), ARG_KIND);
    assert_true(kind.position == 0 && !kind.is_by_value);
    assert_string_equal(kind.field->name, "kind");
    ApiPlace depth = api_locate(api_find("cudaMemset3D"), ARG_DEPTH);
    assert_true(depth.position == 2 && depth.is_by_value);
    assert_null(api_locate(api_find("cudaMemcpy"), ARG_KIND).field);
    assert_int_equal(api_locate(api_find("cudaMemcpy"), ARG_DEPTH).position, -1);
}

static void every_dummy_has_its_decider(void **state) {
    (void)state;
    for (size_t i = 0; i < api_count(); i++)
        for (int position = 0; position < api_parameter_count(api_at(i)); position++)
            assert_int_equal(api_decider(api_at(i), position) >= 0, api_at(i)->parameters[position].dummy != 0);
    const ApiFunction *gesvd = api_find("cusolverDnSgesvd");
    assert_int_equal(api_decider(gesvd, 8), 1);
    assert_true(api_is_dummy(&gesvd->parameters[8], 'N'));
    assert_false(api_is_dummy(&gesvd->parameters[8], 'A'));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_rule_has_its_name_texts_and_page),
        cmocka_unit_test(every_row_is_found_by_its_name),
        cmocka_unit_test(decorated_names_find_their_row),
        cmocka_unit_test(other_names_find_nothing),
        cmocka_unit_test(actions_have_the_roles_that_they_need),
        cmocka_unit_test(only_known_versions_are_known_symbols),
        cmocka_unit_test(transfers_return_as_on_a_card),
        cmocka_unit_test(captures_refuse_as_on_a_card),
        cmocka_unit_test(questions_start_the_driver),
        cmocka_unit_test(operands_are_found_in_structs),
        cmocka_unit_test(every_dummy_has_its_decider),
        cmocka_unit_test(families_and_statuses_are_known_without_a_row),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
