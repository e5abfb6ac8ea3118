/* No rule, but no silent pass either: the calls that ran and could not be checked. */
#include "interposer/checks/checks.h"
#include "interposer/checks/draft.h"

void check_coverage(Call *call) {
    bool has_unknown_arguments = call_does(call, API_LAUNCH) && !launch_is_described(&call->launch) && !call->unproven;
    if ((!has_unknown_arguments && !call_is_flagged(call, API_OPAQUE)) || call_owner(call) >= OWNER_LIBRARY)
        return;
    if (has_unknown_arguments)
        channel_gap("the arguments of some kernels, whose sizes the driver did not give: that takes a driver for CUDA "
                    "12.4 or later");
    else
        channel_gap("the work of %s, which cudaguard cannot decode", call->function->name);
}
