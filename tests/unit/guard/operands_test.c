/* Calls that carry their operands in structs and lists, and drivers that do not describe kernels. */
#include "tests/unit/guard/harness.h"

#include "interposer/hooks/entries.h"
#include "interposer/hooks/preload.h"

#include <cuda.h>
#include <string.h>

#define TEST(name) static void name(__attribute__((unused)) void **unused)

static const FakeKernel fill = {"_Z4fillPfi", {8, 4}};

TEST(each_copy_of_a_batch_is_held_to_its_bounds) {
    Word to[] = {device_memory(0, 64), device_memory(1, 64)}, from[] = {device_memory(2, 128), slot_address(2)};
    Word sizes[] = {64, 64};
    CALL(cudaMemcpyBatchAsync, (Word)to, (Word)from, (Word)sizes, 2, 0, 0, 0, LEGACY);
    assert_silent();
    sizes[1] = 65;
    FAILS(cudaErrorInvalidValue, cudaMemcpyBatchAsync, (Word)to, (Word)from, (Word)sizes, 2, 0, 0, 0, LEGACY);
    assert_found(RULE_COPY_OUT_OF_BOUNDS, "writes 65 bytes");
}

TEST(a_long_batch_is_checked_to_its_end) {
    enum { COPIES = 100 };
    Word to[COPIES], from[COPIES], sizes[COPIES], target = device_memory(0, COPIES), source = device_memory(1, COPIES);
    for (int i = 0; i < COPIES; i++)
        to[i] = target + i, from[i] = source + i, sizes[i] = 1;
    CALL(cudaMemcpyBatchAsync, (Word)to, (Word)from, (Word)sizes, COPIES, 0, 0, 0, LEGACY);
    assert_silent();
    sizes[COPIES - 1] = 2;
    FAILS(cudaErrorInvalidValue, cudaMemcpyBatchAsync, (Word)to, (Word)from, (Word)sizes, COPIES, 0, 0, 0, LEGACY);
    assert_found(RULE_COPY_OUT_OF_BOUNDS, "writes 2 bytes");
}

TEST(a_source_that_is_read_during_the_call_is_free_afterwards) {
    Word to = device_memory(0, 64), from = device_memory(1, 64), first = new_stream(1), second = new_stream(1);
    int attributes[6] = {2};
    CALL(cudaMemcpyWithAttributesAsync, to, from, 64, (Word)attributes, first);
    CALL(cudaMemsetAsync, from, 0, 64, second);
    assert_silent();
    CALL(cudaMemsetAsync, to, 0, 64, second);
    assert_found(RULE_STREAM_RACE, "writes");
}

static void set_field(char *bytes, ApiRole role, Word value) {
    const ApiField *field = &api_layout(LAYOUT_COPY_OPERATION)->fields[role];
    memcpy(bytes + field->offset, &value, field->size);
}

TEST(a_batch_of_boxes_is_packed_unless_it_says_otherwise) {
    size_t size = api_layout(LAYOUT_COPY_OPERATION)->size;
    _Alignas(Word) char boxes[512] = {0};
    Word to = device_memory(0, 64), from = device_memory(1, 256);
    for (char *box = boxes; box < boxes + 2 * size; box += size) {
        static const ApiRole ones[] = {ARG_DST_OPERAND, ARG_SRC_OPERAND, ARG_SOURCE_ORDER},
                             fours[] = {ARG_BYTES, ARG_HEIGHT, ARG_DEPTH};
        for (int i = 0; i < 3; i++) {
            set_field(box, ones[i], 1);
            set_field(box, fours[i], 4);
        }
        set_field(box, ARG_DST, to);
        set_field(box, ARG_SRC, from);
    }
    CALL(cudaMemcpy3DBatchAsync, 2, (Word)boxes, 0, LEGACY);
    assert_silent();
    set_field(boxes + size, ARG_DST_PITCH, 8);
    FAILS(cudaErrorInvalidValue, cudaMemcpy3DBatchAsync, 2, (Word)boxes, 0, LEGACY);
    assert_found(RULE_COPY_OUT_OF_BOUNDS, "writes 124 bytes");
}

TEST(a_peer_box_names_its_devices) {
    struct cudaMemcpy3DPeerParms box = {.srcPtr = {(void *)device_memory(0, 64), 8, 8, 8},
                                        .dstPtr = {(void *)device_memory(1, 64), 8, 8, 8},
                                        .extent = {8, 8, 1}};
    CALL(cudaMemcpy3DPeer, (Word)&box);
    assert_silent();
    box.dstDevice = 1;
    CALL(cudaMemcpy3DPeer, (Word)&box);
    assert_found(RULE_WRONG_DEVICE_PTR, "names device 1");
}

TEST(a_node_of_any_type_is_decoded_by_its_type) {
    struct {
        int type, reserved[3];
        struct cudaMemsetParams fill;
    } node = {cudaGraphNodeTypeMemset, .fill = {(void *)device_memory(0, 64), 0, 0, 4, 17, 1}};
    FAILS(cudaErrorInvalidValue, cudaGraphAddNode, 0, 0x77, 0, 0, 0, (Word)&node);
    assert_found(RULE_COPY_OUT_OF_BOUNDS, "writes 68 bytes");
}

static void launch_with(Word stream, Word memory, CUlaunchAttribute attribute, unsigned shared_bytes, int status) {
    int count = 16;
    CUlaunchConfig config = {1, 1, 1, 16, 1, 1, shared_bytes, (CUstream)stream, &attribute, 1};
    FAILS(status, cuLaunchKernelEx, (Word)&config, (Word)&fill, (Word)((void *[]){&memory, &count}), 0);
}

TEST(a_launch_attribute_records_its_event) {
    Word memory = device_memory(0, 64), first = new_stream(1), second = new_stream(1), event = new_event();
    CUlaunchAttribute attribute = {CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_EVENT,
                                   .value.programmaticEvent.event = (CUevent)event};
    launch_with(first, memory, attribute, 0, cudaSuccess);
    CALL(cudaStreamWaitEvent, second, event, 0);
    CALL(cudaMemsetAsync, memory, 0, 64, second);
    assert_silent();
}

TEST(a_shared_memory_mode_sets_the_limit_aside) {
    enum { SHARED_MEMORY_MODE = 18 };
    Word memory = device_memory(0, 64);
    launch_with(LEGACY, memory, (CUlaunchAttribute){0}, 65536, cudaErrorInvalidValue);
    assert_found(RULE_INVALID_LAUNCH_CONFIG, "65536 bytes");
    CUlaunchAttribute mode = {(CUlaunchAttributeID)SHARED_MEMORY_MODE, .value.cooperative = SHARED_MODE_OPT_IN};
    launch_with(LEGACY, memory, mode, 65536, cudaErrorInvalidValue);
    assert_found(RULE_API_ERROR, "failed");
}

TEST(sizes_come_from_the_name_where_the_driver_has_none) {
    Kernel plain = {.lacks_sizes = true}, with_struct = plain, unmangled = plain, bare = plain;
    kernel_read_name(&plain, "_Z5scaleicPKf");
    assert_true(!plain.lacks_sizes && plain.parameter_count == 3);
    assert_true(plain.parameters[2].offset == 8 && plain.parameters[2].kind == PARAMETER_POINTER);
    kernel_read_name(&with_struct, "_Z4walk4SpanPf");
    assert_true(with_struct.lacks_sizes && with_struct.parameters[1].kind == PARAMETER_POINTER);
    kernel_read_name(&unmangled, "scale");
    assert_true(unmangled.lacks_sizes);
    kernel_read_name(&bare, "_Z4idlev");
    assert_true(!bare.lacks_sizes && bare.parameter_count == 0);
}

TEST(the_trampoline_and_a_call_have_room_for_every_row) {
    for (size_t i = 0; i < api_count(); i++) {
        Entry entry;
        size_t in_registers = 0, on_stack = 0, structs = 0;
        if (!entry_describe(&entry, api_at(i)->name, 0))
            continue;
        for (int n = 0; n < entry.parameter_count; n++) {
            size_t words = (entry.sizes[n] + sizeof(Word) - 1) / sizeof(Word);
            *(words <= 2 && in_registers + words <= REGISTER_WORDS ? &in_registers : &on_stack) += words;
            structs += entry.function->parameters[n].layout != LAYOUT_NONE;
        }
        assert_true(on_stack <= STACK_WORDS && structs <= CALL_STRUCTS);
    }
}

#define RUN(name) cmocka_unit_test_setup(name, reset_devices)

int main(void) {
    const struct CMUnitTest tests[] = {
        RUN(each_copy_of_a_batch_is_held_to_its_bounds),
        RUN(a_long_batch_is_checked_to_its_end),
        RUN(a_source_that_is_read_during_the_call_is_free_afterwards),
        RUN(a_batch_of_boxes_is_packed_unless_it_says_otherwise),
        RUN(a_peer_box_names_its_devices),
        RUN(a_node_of_any_type_is_decoded_by_its_type),
        RUN(a_launch_attribute_records_its_event),
        RUN(a_shared_memory_mode_sets_the_limit_aside),
        RUN(sizes_come_from_the_name_where_the_driver_has_none),
        RUN(the_trampoline_and_a_call_have_room_for_every_row),
    };
    return cmocka_run_group_tests(tests, set_up_harness, NULL);
}
