/* The last error, and statuses as text. */
#include "interposer/common/statuses.h"
#include "interposer/simulator/api/entry.h"

typedef struct {
    int status;
    const char *text;
} Text;

/* Programs print these and their tests compare them. Any other status is described by its name. */
static const Text descriptions[] = {
    {cudaSuccess, "no error"},
    {cudaErrorInvalidValue, "invalid argument"},
    {cudaErrorMemoryAllocation, "out of memory"},
    {cudaErrorInitializationError, "initialization error"},
    {cudaErrorCudartUnloading, "driver shutting down"},
    {cudaErrorInvalidConfiguration, "invalid configuration argument"},
    {cudaErrorInvalidPitchValue, "invalid pitch argument"},
    {cudaErrorInvalidSymbol, "invalid device symbol"},
    {cudaErrorInvalidMemcpyDirection, "invalid copy direction for memcpy"},
    {cudaErrorInvalidDeviceFunction, "invalid device function"},
    {cudaErrorNoDevice, "no CUDA-capable device is detected"},
    {cudaErrorInvalidDevice, "invalid device ordinal"},
    {cudaErrorDeviceUninitialized, "invalid device context"},
    {cudaErrorPeerAccessUnsupported, "peer access is not supported between these two devices"},
    {cudaErrorInvalidResourceHandle, "invalid resource handle"},
    {cudaErrorIllegalState, "the operation cannot be performed in the present state"},
    {cudaErrorNotReady, "device not ready"},
    {cudaErrorIllegalAddress, "an illegal memory access was encountered"},
    {cudaErrorLaunchOutOfResources, "too many resources requested for launch"},
    {cudaErrorPeerAccessAlreadyEnabled, "peer access is already enabled"},
    {cudaErrorPeerAccessNotEnabled, "peer access has not been enabled"},
    {cudaErrorContextIsDestroyed, "context is destroyed"},
    {cudaErrorHostMemoryAlreadyRegistered, "part or all of the requested memory range is already mapped"},
    {cudaErrorHostMemoryNotRegistered, "pointer does not correspond to a registered memory region"},
    {cudaErrorCooperativeLaunchTooLarge, "too many blocks in cooperative launch"},
    {cudaErrorInvalidPtx, "a PTX JIT compilation failed"},
    {cudaErrorAssert, "device-side assert triggered"},
    {cudaErrorMisalignedAddress, "misaligned address"},
    {cudaErrorLaunchFailure, "unspecified launch failure"},
    {cudaErrorNotPermitted, "operation not permitted"},
    {cudaErrorNotSupported, "operation not supported"},
    {cudaErrorStreamCaptureUnsupported, "operation not permitted when stream is capturing"},
    {cudaErrorStreamCaptureInvalidated, "operation failed due to a previous error during capture"},
    {cudaErrorUnknown, "unknown error"},
    {0, NULL}};

static const char *describe(int status, const char *otherwise) {
    for (const Text *texts = descriptions; texts->text; texts++)
        if (texts->status == status)
            return texts->text;
    return otherwise;
}

static const char *runtime_name(int status) {
    const char *name = status_runtime_name(status);
    return name ? name : "unrecognized error code";
}

static cudaError_t driver_text(int status, const char **text, bool described) {
    const char *name = status_driver_name(status);
    TRY(ANSWER(text, name && described ? describe(status, name) : name));
    return valid_if(name);
}

EXPORT(const char *, cudaGetErrorName, (int status)) {
    process_start_quietly();
    return runtime_name(status);
}

EXPORT(const char *, cudaGetErrorString, (int status)) {
    process_start_quietly();
    return describe(status, runtime_name(status));
}

EXPORT(cudaError_t, cuGetErrorName, (int status, const char **text)) {
    return driver_text(status, text, false);
}

EXPORT(cudaError_t, cuGetErrorString, (int status, const char **text)) {
    return driver_text(status, text, true);
}

EXPORT(cudaError_t, cudaPeekAtLastError, (void)) {
    process_start_quietly();
    return this_thread.last_error;
}

EXPORT(cudaError_t, cudaGetLastError, (void)) {
    process_start_quietly();
    cudaError_t last = this_thread.last_error;
    this_thread.last_error = cudaSuccess;
    return last;
}
