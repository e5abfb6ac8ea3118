#include "interposer/state/status.h"

#include "interposer/common/statuses.h"

const char *status_name(int status, ApiFamily family) {
    const char *name = family == API_DRIVER ? status_driver_name(status) : status_runtime_name(status);
    return name ? name : "an unknown status";
}

bool status_is_fault(int status) {
    return status == cudaErrorIllegalAddress || status == cudaErrorLaunchTimeout || status == cudaErrorAssert ||
           (status >= cudaErrorHardwareStackError && status <= cudaErrorLaunchFailure);
}

bool status_breaks_capture(int status) {
    return status == cudaErrorStreamCaptureUnsupported || status == cudaErrorStreamCaptureImplicit ||
           status == cudaErrorCapturedEvent;
}
