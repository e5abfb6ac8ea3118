// The C library's functions under their other names.
#include <fcntl.h>
#include <malloc.h>
#include <sys/uio.h>
#include <threads.h>

extern "C" ssize_t __read_chk(int file, void *buffer, size_t bytes, size_t room);
extern "C" size_t __fread_unlocked_chk(void *buffer, size_t room, size_t size, size_t count, FILE *file);

SCENARIO(other_ways_to_touch_a_busy_buffer) {
    Stream stream;
    int *staging = pinned(), zero = open("/dev/zero", O_RDWR), copy[kCount];
    FILE *file = fdopen(zero, "r+");
    iovec piece = {staging, kBytes};
    OK(cudaMemcpyAsync(staging, on_device(), kBytes, cudaMemcpyDeviceToHost, stream));
    REQUIRE(__read_chk(zero, staging, 8, kBytes) == 8);             // finds: missing-sync
    REQUIRE(__fread_unlocked_chk(staging, kBytes, 4, 2, file) == 2); // finds: missing-sync
    REQUIRE(writev(zero, &piece, 1) == kBytes);                      // finds: missing-sync
    REQUIRE(mempcpy(copy, staging, unknown(8)) == copy + 2);         // finds: missing-sync
    explicit_bzero(staging, 8);                                      // finds: missing-sync
}

SCENARIO(uploads_overrun_aligned_blocks) {
    struct alignas(64) Tile { char bytes[kBytes / 4]; };
    void *posix, *values = on_device();
    OK(posix_memalign(&posix, 64, kBytes / 4));
    cudaMemcpy(values, posix, kBytes, cudaMemcpyHostToDevice);                         // finds: copy-out-of-bounds
    cudaMemcpy(values, aligned_alloc(64, kBytes / 4), kBytes, cudaMemcpyHostToDevice); // finds: copy-out-of-bounds
    cudaMemcpy(values, memalign(64, kBytes / 4), kBytes, cudaMemcpyHostToDevice);      // finds: copy-out-of-bounds
    cudaMemcpy(values, new Tile, kBytes, cudaMemcpyHostToDevice);                      // finds: copy-out-of-bounds
}

SCENARIO(handler_set_in_a_strict_iso_mode) {
    int *values = on_device();
    __sysv_signal(SIGSEGV, [](int) { _exit(0); });
    values[0] = 1; // finds: host-deref-device-ptr
}

SCENARIO(callback_joins_an_iso_thread) {
    auto join = [](void *memory) {
        thrd_t thread;
        thrd_create(&thread, [](void *memory) { return (int)cudaFree(memory); }, memory); // finds: cuda-call-in-callback
        thrd_join(thread, nullptr);
    };
    run_in_callback(join, on_device());
}
