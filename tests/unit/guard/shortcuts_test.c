/* A launch that takes a shortcut gives the findings that it would on the whole path. */
#include "tests/unit/guard/harness.h"

#include "interposer/state/process.h"

#include <string.h>

static const FakeKernel copy = {"_Z4copyPfPKfi", {8, 8, 4}}, scale = {"_Z5scalePff", {8, 4}};

enum { ELEMENTS = 64, BYTES = ELEMENTS * sizeof(float), BUFFERS = 3, STREAMS = 3, STEPS = 20000 };

#define TEST(name) static void name(__attribute__((unused)) void **unused)

TEST(a_loop_that_swaps_its_buffers_repeats) {
    Word buffers[] = {device_memory(0, BYTES), device_memory(1, BYTES)};
    shortcuts_taken = 0;
    for (Word turn = 0; turn < 10; turn++) {
        launch(&copy, ELEMENTS, LEGACY, cudaSuccess, WORDS(buffers[turn % 2], buffers[1 - turn % 2] + turn, turn));
        launch(&scale, ELEMENTS, LEGACY, cudaSuccess, WORDS(buffers[0], turn));
    }
    assert_in_range(shortcuts_taken, 14, 16);
    assert_silent();
    CALL(cudaFree, buffers[0]);
    launch(&scale, ELEMENTS, LEGACY, cudaSuccess, WORDS(buffers[0], 0));
    assert_found(RULE_USE_AFTER_FREE, "scale");
}

TEST(a_repeat_that_fails_is_judged) {
    Word buffer = device_memory(0, BYTES);
    for (int turn = 0; turn < 4; turn++)
        launch(&scale, ELEMENTS, LEGACY, cudaSuccess, WORDS(buffer, 0));
    shortcuts_taken = 0;
    launch(&scale, ELEMENTS, LEGACY, cudaErrorIllegalAddress, WORDS(buffer, 0));
    assert_int_equal(shortcuts_taken, 1);
    assert_found(RULE_API_ERROR, "kernel 'scale' failed");
}

static uint64_t seed;

static unsigned below(unsigned limit) {
    seed = seed * 6364136223846793005U + 1442695040888963407U;
    return (unsigned)(seed >> 33) % limit;
}

static void disturb(Word stream, Word event, int slot) {
    switch (below(6)) {
    case 0: CALL(cudaStreamSynchronize, stream); break;
    case 1: CALL(cudaEventRecord, event, stream); break;
    case 2: CALL(cudaStreamWaitEvent, stream, event, 0); break;
    case 3: CALL(cudaMemsetAsync, slot_address(slot), 0, BYTES, stream); break;
    case 4: CALL(cudaDeviceSynchronize, 0); break;
    default:
        CALL(cudaFree, slot_address(slot));
        launch(&scale, ELEMENTS, stream, cudaSuccess, WORDS(slot_address(slot), 0));
        device_memory(slot, BYTES);
    }
}

/* Mostly a few launches, again and again. */
static void play(bool with_shortcuts, int verdicts[STEPS]) {
    Word streams[STREAMS] = {LEGACY, new_stream(0), new_stream(cudaStreamNonBlocking)}, event = new_event();
    unsigned favourites[2] = {0};
    for (int slot = 0; slot < BUFFERS; slot++)
        device_memory(slot, BYTES);
    process.allows_shortcuts = with_shortcuts;
    seed = 1;
    for (int step = 0; step < STEPS; step++) {
        unsigned *choice = &favourites[below(2)];
        *choice = below(6) ? *choice : below(STREAMS * BUFFERS * BUFFERS);
        Word stream = streams[*choice % STREAMS], to = slot_address((int)(*choice / STREAMS % BUFFERS));
        Word from = slot_address((int)(*choice / STREAMS / BUFFERS));
        if (below(8))
            launch(&copy, ELEMENTS >> below(3), stream, cudaSuccess,
                   WORDS(to + below(2) * below(5) * BYTES / 4, from, ELEMENTS >> below(3)));
        else
            disturb(streams[below(STREAMS)], event, (int)below(BUFFERS));
        Findings found = take_findings();
        verdicts[step] = found.count ? found.count * RULE_COUNT + (int)found.rule : 0;
    }
    reset_devices(NULL);
}

TEST(random_programs_get_the_same_findings_either_way) {
    static int slow[STEPS], quick[STEPS];
    play(false, slow);
    shortcuts_taken = 0;
    play(true, quick);
    int findings = 0;
    for (int step = 0; step < STEPS; step++)
        findings += slow[step] != 0;
    assert_memory_equal(slow, quick, sizeof slow);
    assert_true(shortcuts_taken > STEPS / 10 && findings > STEPS / 10);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(a_loop_that_swaps_its_buffers_repeats, reset_devices),
        cmocka_unit_test_setup(a_repeat_that_fails_is_judged, reset_devices),
        cmocka_unit_test_setup(random_programs_get_the_same_findings_either_way, reset_devices),
    };
    return cmocka_run_group_tests(tests, set_up_harness, NULL);
}
