#include <cerrno>
#include <csetjmp>
#include <csignal>
#include <dlfcn.h>
#include <sys/wait.h>

SCENARIO(killed_after_a_finding) {
    cudaFreeHost(on_device()); // finds: mismatched-free
    raise(SIGKILL);
}

SCENARIO(own_handler_still_runs) {
    static sigjmp_buf escape;
    int *values = on_device();
    struct sigaction seen;
    auto handler = +[](int) { siglongjmp(escape, 1); };
    REQUIRE(signal(SIGSEGV, handler) == SIG_DFL);
    REQUIRE(sigaction(SIGSEGV, nullptr, &seen) == 0 && seen.sa_handler == handler);
    if (!sigsetjmp(escape, 1))
        values[0] = 1; // finds: host-deref-device-ptr
    puts("recovered");
}

SCENARIO(errors_stay_as_they_were) {
    int *values = on_device();
    void *too_much;
    fill<<<1, kCount>>>(values, 1);
    REQUIRE(cudaMalloc(&too_much, size_t(1) << 50) == cudaErrorMemoryAllocation);
    errno = EDOM;
    REQUIRE(cudaGetLastError() == cudaErrorMemoryAllocation && errno == EDOM);
    OK(cudaGetLastError());
}

SCENARIO(child_launches) {
    int *values = on_device();
    if (fork() == 0) {
        fill<<<1, kCount>>>(values, 1); // finds: call-after-fork
        _exit(0);
    }
    wait(nullptr);
}

SCENARIO(child_copies_and_exits) {
    int *values = on_device();
    if (fork() == 0) {
        cudaMemset(values, 0, kBytes); // finds: call-after-fork
        exit(0);
    }
    wait(nullptr);
}

SCENARIO(child_leaves_cuda_alone) {
    fill<<<1, kCount>>>(on_device(), 1);
    if (fork() == 0)
        exit(0);
    wait(nullptr);
}

SCENARIO(exit_handler_older_than_cuda) {
    static int *values;
    atexit([] { cudaFree(values); }); // finds: call-after-teardown
    values = on_device();
}

SCENARIO(exit_handler_younger_than_cuda) {
    static int *values = on_device();
    atexit([] { OK(cudaFree(values)); });
}

SCENARIO(threads_work_side_by_side) {
    std::vector<std::thread> threads;
    for (int i = 0; i < 4; i++) {
        threads.emplace_back([] {
            Stream stream;
            for (int round = 0; round < 50; round++) {
                int *values = on_device();
                void *arguments[] = {&values, &round}; // the stub behind <<<>>> writes a static without a lock
                OK(cudaLaunchKernel((void *)fill, 1, kCount, arguments, 0, stream));
                OK(cudaFree(values));
            }
        });
    }
    for (std::thread &thread : threads)
        thread.join();
}

// The rest are for tests of their own.

static void hangs() {
    run_in_callback([](void *) { sleep(600); }, nullptr);
}

static void unsupported() {
    cudaExternalMemory_t memory;
    cudaExternalMemoryHandleDesc description = {};
    cudaImportExternalMemory(&memory, &description);
    cudaIpcMemHandle_t handle;
    cudaIpcGetMemHandle(&handle, on_device());
}

static void through_dlsym() {
    auto allocate = (cudaError_t (*)(void **, size_t))dlsym(RTLD_DEFAULT, "cudaMalloc");
    void *memory;
    OK(allocate(&memory, kBytes));
}

static int added = add_scenario("hangs", hangs) + add_scenario("unsupported", unsupported) +
                   add_scenario("through_dlsym", through_dlsym);
