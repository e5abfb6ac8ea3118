/* One cause, one finding: the checks run from the most to the least specific, until one explains the call. */
#include "interposer/checks/checks.h"

#include "interposer/checks/draft.h"
#include "interposer/state/status.h"

typedef void Check(Call *call);

static void run(Check *const *checks, Call *call) {
    while (*checks && !call->explained)
        (*checks++)(call);
}

void checks_before(Call *call) {
    static Check *const of_any_call[] = {check_fork,    check_callback,  check_teardown,       check_handles,
                                         check_objects, check_selection, check_handle_devices, NULL};
    static Check *const of_memory[] = {check_released_memory, check_graph_loans,  check_pointer_devices,
                                       check_sizes,           check_copy,         check_kernel_arguments,
                                       check_races,           check_graph_blocks, NULL};
    static Check *const of_others[] = {check_result_places, check_sizes, check_races, NULL};
    check_carrying_on(call);
    run(of_any_call, call);
    run(call_is_work(call) || call->is_node ? of_memory : of_others, call);
}

void checks_after(Call *call) {
    static Check *const of_failures[] = {check_fork,
                                         check_teardown,
                                         check_capture,
                                         check_stale_error,
                                         check_launch_config,
                                         check_failed_handle,
                                         check_handle_devices,
                                         check_failed_free,
                                         check_failed_copy,
                                         check_status,
                                         NULL};
    draft_settle(call);
    if (call_does(call, API_END_CAPTURE))
        check_strays(call);
    check_carrying_on(call);
    if (status_is_fault(call->status))
        check_kernel_fault(call);
    if (call->status != cudaSuccess && !call->injected)
        run(of_failures, call);
    if (call->status == cudaSuccess)
        check_coverage(call);
    if (call->status == cudaSuccess && (call_does(call, API_SET_DEVICE) || call_does(call, API_SET_CONTEXT)))
        check_selection(call);
}
