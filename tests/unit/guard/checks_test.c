/* What is decoded from a call, and what each family of checks makes of it. */
#include "tests/unit/guard/harness.h"

#include "interposer/checks/checks.h"
#include "interposer/hooks/entries.h"
#include "interposer/state/storage.h"
#include "interposer/state/tracker.h"

#include <string.h>

static const FakeKernel copy = {"_Z4copyPfPKfi", {8, 8, 4}}, by_struct = {"_Z4walk4Span", {16}};

#define TEST(name) static void name(__attribute__((unused)) void **unused)

TEST(names_of_either_source_find_their_layout) {
    Entry entry;
    assert_true(entry_describe(&entry, "__cudaLaunchKernel_ptsz", 13));
    assert_true(entry.per_thread);
    assert_string_equal(entry.function->name, "cudaLaunchKernel");
    assert_true(entry_describe(&entry, "cudaMemPrefetchAsync", 12));
    assert_int_equal(entry.positions[ARG_STREAM], 3);
    assert_true(entry_describe(&entry, "cudaMemPrefetchAsync_v2", 12));
    assert_int_equal(entry.positions[ARG_STREAM], 4);
    assert_true(entry_describe(&entry, "cudaMemPrefetchAsync_ptsz_v12020", 0));
    assert_int_equal(entry.positions[ARG_STREAM], 4);
    assert_false(entry_describe(&entry, "cudaGetErrorString_v3020", 0));
}

TEST(a_finding_shows_the_decoded_call) {
    Word memory = device_memory(0, 64);
    launch(&copy, 2048, LEGACY, cudaErrorInvalidValue, WORDS(memory, 0, (Word)-3));
    Findings found = take_findings();
    assert_int_equal(found.rule, RULE_INVALID_LAUNCH_CONFIG);
    assert_non_null(strstr(found.message, "x is 2048, and the limit is 1024"));
    assert_non_null(strstr(found.call, "copy<<<1, 2048, 0, 0x0>>>(0x"));
    assert_non_null(strstr(found.call, ", 0x0, -3)"));
}

TEST(the_last_row_of_a_pitched_memset_needs_no_padding) {
    Word memory = device_memory(0, 3 * 512 + 100);
    CALL(cudaMemset2D, memory, 512, 0, 100, 4);
    CALL(cuMemsetD2D32_v2, memory, 512, 0, 25, 4);
    assert_silent();
    FAILS(cudaErrorInvalidValue, cuMemsetD2D32_v2, memory, 512, 0, 26, 4);
    assert_found(RULE_COPY_OUT_OF_BOUNDS, "1640 bytes");
}

TEST(a_box_is_held_to_its_allocation) {
    char host[SLOT_BYTES];
    struct cudaMemcpy3DParms box = {.srcPtr = {host, 16, 16, 4},
                                    .dstPtr = {(void *)device_memory(0, 256), 16, 16, 4},
                                    .extent = {16, 4, 4},
                                    .kind = cudaMemcpyHostToDevice};
    CALL(cudaMemcpy3D, (Word)&box);
    assert_silent();
    box.dstPos.z = 1;
    FAILS(cudaErrorInvalidValue, cudaMemcpy3D, (Word)&box);
    assert_found(RULE_COPY_OUT_OF_BOUNDS, "has only 192");
}

TEST(a_refused_free_is_named_by_its_cause) {
    Word memory = device_memory(0, 64);
    FAILS(cudaErrorInvalidValue, cudaFree, memory + 8);
    assert_found(RULE_MISMATCHED_FREE, "8 bytes into");
    FAILS(cudaErrorInvalidValue, cudaFreeHost, memory);
    assert_found(RULE_MISMATCHED_FREE, "device memory");
    FAILS(cudaErrorInvalidValue, cudaFree, (Word)&copy);
    assert_found(RULE_FREE_NON_CUDA_MEMORY, "which is in");
    CALL(cudaFree, memory);
    assert_silent();
    FAILS(cudaErrorInvalidValue, cudaFree, memory);
    assert_found(RULE_DOUBLE_FREE, "already");
}

TEST(a_freed_pointer_is_found_inside_a_struct) {
    Word memory = device_memory(0, 64);
    CALL(cudaFree, memory);
    launch(&by_struct, 1, LEGACY, cudaSuccess, WORDS(16, memory));
    assert_found(RULE_USE_AFTER_FREE, "field at offset 8");
}

TEST(a_fault_is_traced_to_its_launch_once) {
    Word memory = device_memory(0, 64);
    launch(&copy, 16, LEGACY, cudaSuccess, WORDS(memory, 0, 16));
    launch(&by_struct, 1, LEGACY, cudaSuccess, WORDS(16, memory));
    assert_silent();
    FAILS(cudaErrorIllegalAddress, cudaDeviceSynchronize, 0);
    FAILS(cudaErrorIllegalAddress, cudaFree, memory);
    assert_found(RULE_UNALLOCATED_PTR, "kernel 'copy'");
}

TEST(a_misaligned_address_on_a_card_has_its_own_rule) {
    launch(&by_struct, 1, LEGACY, cudaSuccess, WORDS(16, device_memory(0, 64) + 1));
    FAILS(cudaErrorMisalignedAddress, cudaDeviceSynchronize, 0);
    assert_found(RULE_MISALIGNED_POINTER, "cudaErrorMisalignedAddress");
}

TEST(an_unseen_stream_is_a_finding_only_if_it_is_refused) {
    CALL(cudaStreamSynchronize, 0x777);
    assert_silent();
    FAILS(cudaErrorInvalidResourceHandle, cudaStreamSynchronize, 0x778);
    assert_found(RULE_DESTROYED_HANDLE, "never created");
}

TEST(peer_access_is_one_way) {
    Word first = device_memory(0, 64);
    CALL(cudaDeviceEnablePeerAccess, 1, 0);
    CALL(cudaSetDevice, 1);
    Word second = device_memory(1, 64);
    launch(&copy, 16, LEGACY, cudaSuccess, WORDS(second, first, 16));
    assert_found(RULE_WRONG_DEVICE_PTR, "only the other way");
    CALL(cudaDeviceSynchronize, 0);
    CALL(cudaSetDevice, 0);
    launch(&copy, 16, LEGACY, cudaSuccess, WORDS(first, second, 16));
    assert_silent();
}

TEST(a_blocking_peer_copy_follows_the_work_of_both_devices) {
    Word first = device_memory(0, 64);
    CALL(cudaMemsetAsync, first, 0, 64, LEGACY);
    CALL(cudaSetDevice, 1);
    CALL(cudaMemcpyPeer, device_memory(1, 64), 1, first, 0, 64);
    assert_silent();
}

TEST(kernels_race_only_where_one_surely_writes) {
    Word in = device_memory(0, 256), one = device_memory(1, 256), other = device_memory(2, 256);
    Word first = new_stream(0), second = new_stream(0);
    launch(&copy, 64, first, cudaSuccess, WORDS(one, in, 64));
    launch(&copy, 32, second, cudaSuccess, WORDS(other, in, 32));
    launch(&copy, 32, first, cudaSuccess, WORDS(other + 128, in, 32));
    assert_silent();
    launch(&copy, 64, second, cudaSuccess, WORDS(one, in, 64));
    assert_found(RULE_STREAM_RACE, "kernel 'copy' writes");
}

TEST(a_threads_own_default_stream_is_not_the_legacy_one) {
    Word memory = device_memory(0, 64), stream = new_stream(0);
    CALL(cudaMemsetAsync, memory, 0, 64, stream);
    CALL(cudaMemsetAsync_ptsz, memory, 0, 64, 0);
    assert_found(RULE_STREAM_RACE, "cudaMemsetAsync writes");
    CALL(cudaMemsetAsync, memory, 0, 64, 0);
    assert_silent();
}

TEST(the_host_may_read_a_download_only_after_waiting) {
    Word memory = device_memory(0, 64), pinned = slot_address(1), stream = new_stream(0);
    HostAccess reading = {"memcpy", 2, pinned, 64, false, 0};
    CALL(cudaMallocHost, (Word)&pinned, 64);
    CALL(cudaMemcpyAsync, pinned, memory, 64, cudaMemcpyDeviceToHost, stream);
    FAILS(cudaErrorNotReady, cudaStreamQuery, stream);
    check_host_access(&reading);
    assert_found(RULE_MISSING_SYNC, "memcpy reads");
    CALL(cudaStreamQuery, stream);
    check_host_access(&reading);
    assert_silent();
}

TEST(a_tolerated_failure_is_stale_only_after_a_launch) {
    Word memory = 0;
    FAILS(cudaErrorMemoryAllocation, cudaMalloc, (Word)&memory, 1 << 30);
    FAILS(cudaErrorMemoryAllocation, cudaPeekAtLastError, 0);
    assert_silent();
    launch(&by_struct, 1, LEGACY, cudaSuccess, WORDS(0, 0));
    FAILS(cudaErrorMemoryAllocation, cudaGetLastError, 0);
    assert_found(RULE_STALE_ERROR, "earlier cudaMalloc");
}

TEST(a_declared_block_has_its_own_bounds_and_life) {
    Word arena = device_memory(0, 1024);
    tracker_add_block(POOL_PROGRAM, arena + 256, 64, 1);
    CALL(cudaMemset, arena + 256, 0, 65);
    assert_found(RULE_COPY_OUT_OF_BOUNDS, "has only 64");
    tracker_release_block(arena + 256, 1);
    CALL(cudaMemset, arena, 0, 1024);
    assert_silent();
    CALL(cudaMemset, arena + 256, 0, 64);
    assert_found(RULE_USE_AFTER_FREE, "released");
}

static void churn(int rounds) {
    for (int round = 0; round < rounds; round++) {
        Word memory = device_memory(round % SLOTS, 64), stream = new_stream(0), event = new_event();
        launch(&copy, 16, stream, cudaSuccess, WORDS(memory, memory, 16));
        CALL(cudaEventRecord, event, stream);
        CALL(cudaEventDestroy, event);
        CALL(cudaStreamDestroy, stream);
        CALL(cudaFree, memory);
    }
}

TEST(memory_stays_flat) {
    churn(GRAVES + SLOTS);
    size_t settled = storage_bytes_in_use();
    churn(2 * GRAVES);
    assert_int_equal(storage_bytes_in_use(), settled);
    assert_silent();
}

#define RUN(name) cmocka_unit_test_setup(name, reset_devices)

int main(void) {
    const struct CMUnitTest tests[] = {
        RUN(names_of_either_source_find_their_layout),
        RUN(a_finding_shows_the_decoded_call),
        RUN(the_last_row_of_a_pitched_memset_needs_no_padding),
        RUN(a_box_is_held_to_its_allocation),
        RUN(a_refused_free_is_named_by_its_cause),
        RUN(a_freed_pointer_is_found_inside_a_struct),
        RUN(a_fault_is_traced_to_its_launch_once),
        RUN(a_misaligned_address_on_a_card_has_its_own_rule),
        RUN(an_unseen_stream_is_a_finding_only_if_it_is_refused),
        RUN(peer_access_is_one_way),
        RUN(a_blocking_peer_copy_follows_the_work_of_both_devices),
        RUN(kernels_race_only_where_one_surely_writes),
        RUN(a_threads_own_default_stream_is_not_the_legacy_one),
        RUN(the_host_may_read_a_download_only_after_waiting),
        RUN(a_tolerated_failure_is_stale_only_after_a_launch),
        RUN(a_declared_block_has_its_own_bounds_and_life),
        RUN(memory_stays_flat),
    };
    return cmocka_run_group_tests(tests, set_up_harness, NULL);
}
