/* A framework's blocks, operators and graphs, as PyTorch's hooks would report them. */
#include "tests/unit/guard/harness.h"

#include "interposer/checks/checks.h"
#include "interposer/state/deferred.h"
#include "interposer/state/process.h"
#include "interposer/state/threads.h"
#include "interposer/state/touches.h"
#include "interposer/state/tracker.h"

enum { BLOCK = 1024, VIEW_BYTES = 512 };

static const FakeKernel opaque = {"opaque", {0}}, untyped = {"untyped", {8, 8}};

static Touch reads(Word address, size_t bytes) {
    return (Touch){address, bytes, .kernel = true, .mode = TOUCH_READS, .is_operand = true};
}

static Touch writes(Word address, size_t bytes) {
    return (Touch){address, bytes, .kernel = true, .mode = TOUCH_WRITES, .is_operand = true};
}

static void operate(Word stream, Touch touch) {
    Operation operation = {"op", &touch, .count = 1, .explains_kernels = true};
    thread_role.operation = &operation;
    launch(&opaque, 1, stream, cudaSuccess, WORDS(0));
    thread_role.operation = NULL;
    check_operation(&operation);
    tracker_add_operation(&operation);
}

static Word block(Word start, size_t bytes) {
    tracker_add_block(POOL_PYTORCH, start, bytes, 1);
    return start;
}

static void the_rest_of_a_split_block_keeps_its_past(void **unused) {
    (void)unused;
    Word arena = device_memory(0, SLOT_BYTES), side = new_stream(cudaStreamNonBlocking);
    operate(side, reads(block(arena, SLOT_BYTES) + BLOCK, BLOCK));
    tracker_release_block(arena, 1);
    operate(LEGACY, writes(block(arena, BLOCK), BLOCK));
    assert_silent();
    operate(LEGACY, writes(block(arena + BLOCK, BLOCK), BLOCK));
    assert_found(RULE_STREAM_RACE, "op writes");
}

static void a_kernel_writes_the_block_that_was_made_for_it(void **unused) {
    (void)unused;
    Word arena = device_memory(0, SLOT_BYTES), side = new_stream(cudaStreamNonBlocking), input = block(arena, BLOCK);
    operate(LEGACY, reads(input, BLOCK));
    Word output = block(arena + BLOCK, BLOCK);
    launch(&untyped, 1, side, cudaSuccess, WORDS(input, output));
    assert_silent();
    operate(LEGACY, reads(output, 8));
    assert_silent();
    operate(LEGACY, reads(output, BLOCK));
    assert_found(RULE_STREAM_RACE, "op reads");
}

static void a_graph_needs_its_inputs_but_not_its_temporaries(void **unused) {
    (void)unused;
    Word input = block(device_memory(0, BLOCK), BLOCK), pool = device_memory(1, BLOCK);
    Word stream = new_stream(cudaStreamNonBlocking), graph = 0x500, executable = 0x501;
    CALL(cudaStreamBeginCapture, stream, 0);
    operate(stream, reads(input, BLOCK));
    operate(stream, writes(block(pool, BLOCK), BLOCK));
    tracker_release_block(pool, 1);
    CALL(cudaStreamEndCapture, stream, (Word)&graph);
    CALL(cudaGraphInstantiateWithFlags, (Word)&executable, graph, 0);
    CALL(cudaGraphLaunch, executable, stream);
    assert_silent();
    tracker_release_block(input, 1);
    block(input, BLOCK);
    CALL(cudaGraphLaunch, executable, stream);
    assert_found(RULE_USE_AFTER_FREE, "the graph reads");
}

static void a_deferred_block_is_there_when_a_call_needs_it(void **unused) {
    (void)unused;
    Word arena = device_memory(0, SLOT_BYTES);
    process.skips_operators = true;
    assert_true(deferred_add(arena, SLOT_BYTES) && deferred_release(arena) && deferred_add(arena, BLOCK));
    CALL(cudaMemset, arena, 0, BLOCK + 1);
    assert_found(RULE_COPY_OUT_OF_BOUNDS, "only 1024");
    assert_false(deferred_release(arena));
    assert_true(deferred_add(arena + BLOCK, BLOCK));
    CALL(cudaMemset, arena + BLOCK + 8, 0, BLOCK);
    assert_found(RULE_COPY_OUT_OF_BOUNDS, "only 1016");
    process.skips_operators = false;
}

static void a_late_stream_races_with_what_skipped_operators_made(void **unused) {
    (void)unused;
    Word ready = device_memory(0, SLOT_BYTES), result = ready + BLOCK, spare = result + BLOCK,
         unused_yet = spare + BLOCK;
    process.skips_operators = true;
    assert_true(deferred_add(ready, BLOCK));
    launch(&opaque, 1, LEGACY, cudaSuccess, WORDS(0));
    CALL(cudaDeviceSynchronize, 0);
    assert_true(deferred_add(result, BLOCK) && deferred_add(spare, BLOCK));
    launch(&opaque, 1, LEGACY, cudaSuccess, WORDS(0));
    assert_true(deferred_add(unused_yet, BLOCK));
    process.skips_operators = false;

    Word side = new_stream(cudaStreamNonBlocking), event = new_event();
    operate(side, reads(ready, BLOCK));
    operate(side, reads(unused_yet, BLOCK));
    operate(side, writes(spare, 8));
    operate(side, reads(spare, BLOCK));
    operate(LEGACY, reads(result, BLOCK));
    assert_silent();
    operate(side, reads(result, BLOCK));
    assert_found(RULE_STREAM_RACE, "op reads");
    CALL(cudaEventRecord, event, LEGACY);
    CALL(cudaStreamWaitEvent, side, event, 0);
    operate(side, reads(result, BLOCK));
    assert_silent();
}

static unsigned below(unsigned limit) {
    static uint64_t state = 1;
    state = state * 6364136223846793005U + 1442695040888963407U;
    return (unsigned)(state >> 33) % limit;
}

/* Marks the bytes of a random view with up to three axes. */
static Touch random_view(bool bytes[VIEW_BYTES], size_t axes) {
    int64_t shape[3] = {1, 1, 1}, strides[3] = {0};
    for (size_t i = 0; i < axes; i++) {
        shape[i] = 1 + below(4);
        strides[i] = (int64_t)below(17) - 4;
    }
    View view = {100 + below(20), 2, axes, shape, strides, 2};
    for (int64_t i = 0; i < shape[0] * shape[1] * shape[2]; i++) {
        int64_t at =
            i % shape[0] * strides[0] + i / shape[0] % shape[1] * strides[1] + i / shape[0] / shape[1] * strides[2];
        memset(&bytes[(int64_t)view.address + 2 * at], true, 2);
    }
    Touch touch = {0};
    assert_true(touch_set_view(&touch, &view));
    return touch;
}

static void views_meet_only_if_they_share_a_byte(void **unused) {
    (void)unused;
    for (int turn = 0; turn < 30000; turn++) {
        bool one[VIEW_BYTES] = {0}, other[VIEW_BYTES] = {0}, share = false;
        size_t axes = 1 + turn % 3;
        Touch first = random_view(one, axes), second = random_view(other, axes);
        for (int i = 0; i < VIEW_BYTES; i++)
            share |= one[i] && other[i];
        bool meet = touches_meet(&first, &second);
        assert_true(axes == 1 ? meet == share : meet <= share);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(the_rest_of_a_split_block_keeps_its_past, reset_devices),
        cmocka_unit_test_setup(a_kernel_writes_the_block_that_was_made_for_it, reset_devices),
        cmocka_unit_test_setup(a_graph_needs_its_inputs_but_not_its_temporaries, reset_devices),
        cmocka_unit_test_setup(a_deferred_block_is_there_when_a_call_needs_it, reset_devices),
        cmocka_unit_test_setup(a_late_stream_races_with_what_skipped_operators_made, reset_devices),
        cmocka_unit_test(views_meet_only_if_they_share_a_byte),
    };
    process.runs_python = true;
    return cmocka_run_group_tests(tests, set_up_harness, NULL);
}
