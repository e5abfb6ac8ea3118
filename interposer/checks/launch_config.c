/* invalid-launch-config: which limit a refused launch broke. */
#include "interposer/checks/checks.h"
#include "interposer/checks/draft.h"
#include "interposer/checks/words.h"
#include "interposer/state/driver.h"
#include "interposer/state/status.h"
#include "rules/launch_limits.h"

#include <cuda.h>
#include <stdio.h>

#define BECAUSE(why, ...) (snprintf((why)->text, sizeof(why)->text, __VA_ARGS__) > 0)

static bool breaks_extent(Phrase *why, const char *what, const unsigned extents[3], const int64_t limits[3]) {
    for (int axis = 0; axis < 3; axis++) {
        if (extents[axis] == 0)
            return BECAUSE(why, "its %s is empty: %c is 0", what, "xyz"[axis]);
        if (extents[axis] > limits[axis])
            return BECAUSE(why, "its %s's %c is %u, and the limit is %" PRId64, what, "xyz"[axis], extents[axis],
                           limits[axis]);
    }
    return false;
}

static int attribute(const Launch *launch, int which, int otherwise) {
    int value = launch->kernel && launch->kernel->handle ? driver_kernel_attribute(launch->kernel->handle, which) : -1;
    return value < 0 ? otherwise : value;
}

static bool has_shared_mode(const Launch *launch) {
    return launch->has_shared_mode || attribute(launch, API_DRIVER_SHARED_MODE, 0) > SHARED_MODE_PORTABLE;
}

static bool breaks_limit(Phrase *why, const Launch *launch, int status) {
    if (breaks_extent(why, "grid", launch->grid, GRID_LIMITS) ||
        breaks_extent(why, "block", launch->block, BLOCK_LIMITS))
        return true;
    int threads = (int)(launch->block[0] * launch->block[1] * launch->block[2]);
    int most_threads = attribute(launch, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, MAX_THREADS);
    int most_shared = attribute(launch, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, DEFAULT_SHARED_LIMIT);
    if (threads > most_threads)
        return BECAUSE(why, "its block has %d threads, and %s %d", threads,
                       most_threads < MAX_THREADS ? "its registers or launch bounds allow" : "the limit is",
                       most_threads);
    int static_shared = attribute(launch, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, 0);
    if (launch->shared_bytes > (size_t)most_shared && !has_shared_mode(launch))
        return BECAUSE(why, "it asks for %zu bytes of dynamic shared memory, and its limit is %d%s",
                       launch->shared_bytes, most_shared,
                       static_shared ? phrase(" beside the %d that it declares", static_shared).text : "");
    if (status == cudaErrorCooperativeLaunchTooLarge)
        return BECAUSE(why, "a cooperative grid must fit on the device all at once");
    return status != cudaErrorInvalidValue && BECAUSE(why, "its configuration needs more than the device has");
}

void check_launch_config(Call *call) {
    int status = call->status;
    Phrase why;
    if (call->work != API_LAUNCH ||
        (status != cudaErrorInvalidValue && status != cudaErrorInvalidConfiguration &&
         status != cudaErrorLaunchOutOfResources && status != cudaErrorCooperativeLaunchTooLarge) ||
        !breaks_limit(&why, &call->launch, status) || call_owner(call) == OWNER_LIBRARY)
        return;
    Draft *draft = draft_of(call, RULE_INVALID_LAUNCH_CONFIG, SEVERITY_ERROR);
    if (!draft)
        return;
    draft_say(draft, (ChannelSubject){CHANNEL_LAUNCH, 0}, "%s is not launched: %s",
              call->launch.kernel ? work_text(call).text : "the kernel", why.text);
    draft_send(draft);
}
