/* The catalogue: one entry for each rule. Its page is rules/pages/NAME.md, which the build compiles in. */
#include "rules/catalogue.h"

#include <string.h>

enum { BOTH_TOOLS = TOOL_LINT | TOOL_GUARD };

static const Rule rules[RULE_COUNT] = {
    [RULE_HOST_DEREF_DEVICE_PTR] = {"host-deref-device-ptr", SEVERITY_ERROR, BOTH_TOOLS,
                                    "Host code reads or writes device memory",
                                    "copy it to the host with cudaMemcpy first, or allocate it with cudaMallocManaged"},
    [RULE_HOST_PTR_TO_DEVICE] =
        {"host-ptr-to-device", SEVERITY_ERROR, BOTH_TOOLS, "Device code is given pageable host memory to dereference",
         "copy the data into memory from cudaMalloc and pass that, or allocate it with cudaMallocManaged"},
    [RULE_DEVICE_SYMBOL_ON_HOST] = {"device-symbol-on-host", SEVERITY_ERROR, TOOL_LINT,
                                    "Host code uses a __device__ or __constant__ variable directly",
                                    "name the variable itself in cudaMemcpyToSymbol or cudaMemcpyFromSymbol, or get a "
                                    "pointer from cudaGetSymbolAddress"},
    [RULE_UNALLOCATED_PTR] = {"unallocated-ptr", SEVERITY_ERROR, BOTH_TOOLS,
                              "A pointer that was never given memory is used",
                              "allocate it first, passing the address of the pointer itself: cudaMalloc(&p, bytes)"},
    [RULE_FREE_NON_CUDA_MEMORY] =
        {"free-non-cuda-memory", SEVERITY_ERROR, BOTH_TOOLS, "CUDA is asked to free memory that it did not allocate",
         "release it the way it was allocated: free after malloc, delete after new, nothing for a local or global"},
    [RULE_MISMATCHED_FREE] = {"mismatched-free", SEVERITY_ERROR, BOTH_TOOLS,
                              "CUDA memory is released by the wrong function or address",
                              "pass the address that the allocation returned: to cudaFree for device or managed "
                              "memory, to cudaFreeHost for pinned"},
    [RULE_DOUBLE_FREE] = {"double-free", SEVERITY_ERROR, BOTH_TOOLS, "Memory is released twice",
                          "give the memory one owner, and set the pointer to null once it is freed"},
    [RULE_USE_AFTER_FREE] = {"use-after-free", SEVERITY_ERROR, BOTH_TOOLS, "Memory is used after its release",
                             "free it after its last use, or allocate it again"},
    [RULE_DESTROYED_HANDLE] = {"destroyed-handle", SEVERITY_ERROR, BOTH_TOOLS,
                               "A stream, event or other handle is used outside its lifetime",
                               "create it before its first use and destroy it once, after its last"},
    [RULE_LEAK] = {"leak", SEVERITY_WARNING, BOTH_TOOLS, "A CUDA resource is lost without being released",
                   "release it on every path, or give it to an owner whose destructor does"},
    [RULE_COPY_DIRECTION] =
        {"copy-direction", SEVERITY_ERROR, BOTH_TOOLS, "A copy or memset names the wrong side for its memory",
         "the destination comes first; make the kind match both pointers, or pass cudaMemcpyDefault"},
    [RULE_COPY_OUT_OF_BOUNDS] = {"copy-out-of-bounds", SEVERITY_ERROR, BOTH_TOOLS,
                                 "A copy or memset reaches beyond an allocation",
                                 "derive the size of the allocation and of the copy from one expression"},
    [RULE_SUSPICIOUS_SIZE] = {"suspicious-size", SEVERITY_WARNING, TOOL_LINT,
                              "A byte count does not fit the elements it is meant for",
                              "write the size as count * sizeof(*pointer), with the count in size_t"},
    [RULE_SIZE_OVERFLOW] = {"size-overflow", SEVERITY_WARNING, BOTH_TOOLS,
                            "A size overflows 32 bits before it is widened",
                            "compute it in size_t, by widening its first factor"},
    [RULE_MEMSET_VALUE] = {"memset-value", SEVERITY_WARNING, TOOL_LINT,
                           "cudaMemset is given a value that is not one byte",
                           "fill the elements with a kernel or thrust::fill; cudaMemset repeats a single byte"},
    [RULE_ALLOC_BEFORE_SET_DEVICE] = {"alloc-before-set-device", SEVERITY_WARNING, BOTH_TOOLS,
                                      "A resource is created before its device is selected",
                                      "call cudaSetDevice before creating memory, streams and events"},
    [RULE_THREAD_WITHOUT_SET_DEVICE] =
        {"thread-without-set-device", SEVERITY_WARNING, BOTH_TOOLS,
         "A new thread works on the default device by accident",
         "call cudaSetDevice at the start of the thread; threads do not inherit the current device"},
    [RULE_WRONG_DEVICE_PTR] =
        {"wrong-device-ptr", SEVERITY_ERROR, BOTH_TOOLS, "Memory of one device is used as if it were on another",
         "select the device that owns the memory, copy it across, or enable peer access from the device that uses it"},
    [RULE_WRONG_DEVICE_HANDLE] =
        {"wrong-device-handle", SEVERITY_ERROR, BOTH_TOOLS, "A stream or event of one device is used on another",
         "select the device that the stream was created on, and keep streams and events for each device"},
    [RULE_MISSING_DEVICE_GUARD] = {"missing-device-guard", SEVERITY_WARNING, TOOL_LINT,
                                   "An entry point works on the current device, and not on its argument's",
                                   "select the argument's device first, with a guard that restores the caller's: "
                                   "c10::cuda::CUDAGuard in PyTorch"},
    [RULE_DEVICE_NOT_RESTORED] =
        {"device-not-restored", SEVERITY_WARNING, TOOL_LINT, "A library function changes its caller's current device",
         "save the device with cudaGetDevice and select it again on every way out, best in a destructor"},
    [RULE_DEVICE_SETUP_ONCE] = {"device-setup-once", SEVERITY_WARNING, TOOL_LINT,
                                "What each device needs is set up once for the process",
                                "keep one flag for each device, indexed by cudaGetDevice, or make the call every time"},
    [RULE_UNCHECKED_CALL] = {"unchecked-call", SEVERITY_WARNING, TOOL_LINT,
                             "Nothing looks at the status of a CUDA call",
                             "check the status, or cast the call to (void) if a failure does not matter"},
    [RULE_UNCHECKED_LAUNCH] =
        {"unchecked-launch", SEVERITY_WARNING, TOOL_LINT, "Nothing checks that a kernel started",
         "check cudaGetLastError() after the launch; a synchronise does not report a launch that never started"},
    [RULE_STALE_ERROR] = {"stale-error", SEVERITY_WARNING, BOTH_TOOLS,
                          "A tolerated failure is later blamed on something else",
                          "call cudaGetLastError() where the failure is tolerated, to clear it"},
    [RULE_API_ERROR] =
        {"api-error", SEVERITY_ERROR, TOOL_GUARD, "A CUDA call or kernel failed",
         "look up the status in the documentation of the call, and correct its arguments or the order of calls"},
    [RULE_INVALID_LAUNCH_CONFIG] = {"invalid-launch-config", SEVERITY_ERROR, BOTH_TOOLS,
                                    "A launch asks for a size that cannot work",
                                    "keep the grid non-empty, a block within 1024 threads, and pass the dynamic shared "
                                    "memory that the kernel needs"},
    [RULE_TRUNCATED_GRID] = {"truncated-grid", SEVERITY_WARNING, TOOL_LINT,
                             "Rounding the grid down leaves elements unprocessed",
                             "round up with (n + block - 1) / block, and test the index against n in the kernel"},
    [RULE_KERNEL_OUT_OF_BOUNDS] =
        {"kernel-out-of-bounds", SEVERITY_ERROR, BOTH_TOOLS, "A kernel accesses memory outside its object",
         "test the index against the object's size, or make the object large enough for every thread"},
    [RULE_UNINITIALIZED_DEVICE_READ] = {"uninitialized-device-read", SEVERITY_ERROR, BOTH_TOOLS,
                                        "A kernel uses memory that nothing has written",
                                        "write it first: with cudaMemset, a copy, or a store before the barrier"},
    [RULE_MISALIGNED_POINTER] = {"misaligned-pointer", SEVERITY_ERROR, TOOL_GUARD,
                                 "A kernel's access is not aligned to its width",
                                 "keep the offset a multiple of the access's width, or access the elements one by one"},
    [RULE_KERNEL_RACE] = {"kernel-race", SEVERITY_ERROR, TOOL_GUARD,
                          "Two threads of a kernel use the same memory in no defined order",
                          "put a barrier between the two accesses, or use an atomic operation"},
    [RULE_DIVERGENT_BARRIER] = {"divergent-barrier", SEVERITY_ERROR, TOOL_GUARD,
                                "Threads that must meet at a barrier or warp operation do not",
                                "move it out of the branch, or make its mask name exactly the lanes that reach it"},
    [RULE_CUDA_CALL_IN_CALLBACK] = {"cuda-call-in-callback", SEVERITY_ERROR, BOTH_TOOLS,
                                    "A stream callback or host function calls CUDA",
                                    "hand the work to another thread and return without waiting for it"},
    [RULE_MISSING_SYNC] = {"missing-sync", SEVERITY_ERROR, BOTH_TOOLS,
                           "The host touches memory that the device may still be using",
                           "synchronise the stream, or an event recorded after the work, before touching the memory"},
    [RULE_STREAM_RACE] =
        {"stream-race", SEVERITY_ERROR, TOOL_GUARD, "Two streams use the same memory in no defined order",
         "record an event in the first stream and make the second wait for it with cudaStreamWaitEvent"},
    [RULE_WRONG_STREAM] = {"wrong-stream", SEVERITY_WARNING, BOTH_TOOLS,
                           "Work goes to the default stream while the work around it goes to another",
                           "pass the stream that the surrounding work uses"},
    [RULE_ASYNC_COPY_PAGEABLE] = {"async-copy-pageable", SEVERITY_NOTE, BOTH_TOOLS,
                                  "An asynchronous copy cannot overlap because its memory is pageable",
                                  "allocate the host buffer with cudaMallocHost, or pin it with cudaHostRegister"},
    [RULE_ILLEGAL_IN_CAPTURE] =
        {"illegal-in-capture", SEVERITY_ERROR, BOTH_TOOLS, "A call breaks the graph capture that is in progress",
         "move the call out of the capture, or use its stream-ordered form such as cudaMallocAsync"},
    [RULE_CALL_AFTER_FORK] = {"call-after-fork", SEVERITY_ERROR, BOTH_TOOLS,
                              "A forked child uses CUDA that its parent initialised",
                              "fork before the first CUDA call, or exec a new program in the child"},
    [RULE_CALL_AFTER_TEARDOWN] =
        {"call-after-teardown", SEVERITY_WARNING, BOTH_TOOLS, "CUDA is called when the runtime may already be gone",
         "release CUDA resources before main returns, not from a static destructor or an atexit handler"},
};

const Rule *rule_get(RuleId id) {
    return &rules[id];
}

bool rule_find(const char *name, RuleId *id) {
    for (RuleId candidate = 0; candidate < RULE_COUNT; candidate++) {
        if (strcmp(rules[candidate].name, name) == 0) {
            *id = candidate;
            return true;
        }
    }
    return false;
}

const char *severity_name(Severity severity) {
    static const char *const names[] = {
        [SEVERITY_NOTE] = "note", [SEVERITY_WARNING] = "warning", [SEVERITY_ERROR] = "error"};
    return names[severity];
}
