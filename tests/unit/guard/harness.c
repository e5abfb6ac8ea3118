#include "tests/unit/guard/harness.h"

#include "interposer/hooks/calls.h"
#include "interposer/hooks/entries.h"
#include "interposer/hooks/lifecycle.h"
#include "interposer/hooks/shortcuts.h"
#include "interposer/state/driver.h"
#include "interposer/state/lock.h"
#include "interposer/state/tracker.h"

#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

static char *device_space;
static _Atomic Word last_handle = 0x1000;
static _Thread_local Findings findings;
_Thread_local int shortcuts_taken;

const ChannelSettings *channel_settings(void) {
    static const ChannelSettings settings = {.active = true};
    return &settings;
}

StackId channel_stack_capture(void) {
    return 1;
}

size_t channel_stack_frames(StackId stack, void *const **frames) {
    (void)stack, (void)frames;
    return 0;
}

FindingId channel_repeat(RuleId rule, Severity severity, StackId stack) {
    (void)rule, (void)severity, (void)stack;
    return 0;
}

FindingId channel_send(const ChannelFinding *finding) {
    findings.count += !finding->supersedes;
    findings.rule = finding->rule;
    findings.severity = finding->severity;
    (void)snprintf(findings.message, sizeof findings.message, "%s", finding->message);
    (void)snprintf(findings.call, sizeof findings.call, "%s", finding->call ? finding->call : "");
    return 1;
}

void channel_withdraw(FindingId finding) {
    (void)finding;
    findings = (Findings){.count = findings.count - 1};
}

void channel_gap(const char *format, ...) {
    fail_msg("gap: %s", format);
}

void channel_remark(const char *format, ...) {
    (void)format;
}

void channel_enter(const ApiFunction *function) {
    (void)function;
}

void channel_count(ChannelCounter counter, uint64_t amount) {
    (void)counter, (void)amount;
}

void channel_leave(void) {
}

size_t channel_stack_room(uintptr_t address, size_t bytes) {
    (void)address, (void)bytes;
    return 0;
}

void channel_trace(const ChannelCall *call) {
    (void)call;
}

uint64_t channel_now(void) {
    return 1;
}

void lifecycle_connect(void) {
}

void lifecycle_start(StackId first_call) {
    state_lock();
    tracker_start(first_call);
    state_unlock();
}

void lifecycle_note_activity(void) {
}

void lifecycle_note_stream(void) {
}

StackId channel_stack_of_python(void) {
    return 0;
}

StackId channel_stack_python_part(StackId stack) {
    return stack;
}

bool channel_stack_has_file(StackId stack, const char *part) {
    (void)stack, (void)part;
    return false;
}

Findings take_findings(void) {
    Findings taken = findings;
    findings = (Findings){0};
    return taken;
}

void call_by_name(const char *name, int status, const Word *arguments) {
    static _Thread_local Entry described;
    const Entry *entry = &described;
    _Alignas(Word) char record[256] = {0};
    assert_true(entry_describe(&described, name, 0));
    for (int i = 0; i < entry->parameter_count; i++)
        memcpy(record + entry->offsets[i], &arguments[i], sizeof *arguments);
    StackId stack = 0;
    if (shortcut_begin_light(entry) || shortcut_begin_launch(entry, record, &stack)) {
        shortcut_end(status);
        shortcuts_taken++;
        if (status == cudaSuccess)
            return;
    }
    Call *call = call_open(entry, record, stack);
    if (call_lacks_kernel(call))
        call_learn_kernel(call, call->launch.key, NULL);
    call_begin(call);
    call_end(call, status);
}

Word slot_address(int slot) {
    return (Word)(device_space + (size_t)slot * SLOT_BYTES);
}

Word device_memory(int slot, size_t bytes) {
    Word address = slot_address(slot);
    CALL(cudaMalloc, (Word)&address, bytes);
    return address;
}

Word new_stream(unsigned flags) {
    Word stream = ++last_handle;
    CALL(cudaStreamCreateWithFlags, (Word)&stream, flags);
    return stream;
}

Word new_event(void) {
    Word event = ++last_handle;
    CALL(cudaEventCreate, (Word)&event);
    return event;
}

static int kernel_name(const char **name, uintptr_t kernel) {
    *name = ((const FakeKernel *)kernel)->symbol;
    return cudaSuccess;
}

static int kernel_parameter(uintptr_t kernel, size_t index, size_t *offset, size_t *size) {
    const size_t *sizes = ((const FakeKernel *)kernel)->sizes;
    *offset = 0;
    for (size_t i = 0; i < index; i++)
        *offset += (sizes[i] + sizeof(Word) - 1) / sizeof(Word) * sizeof(Word);
    *size = sizes[index];
    return *size ? cudaSuccess : cudaErrorInvalidValue;
}

void launch(const FakeKernel *kernel, unsigned threads, Word stream, int status, const Word *arguments) {
    static _Thread_local const void *places[4];
    for (size_t i = 0, offset, size; kernel_parameter((uintptr_t)kernel, i, &offset, &size) == cudaSuccess; i++)
        places[i] = (const char *)arguments + offset;
    FAILS(status, cuLaunchKernel, (Word)kernel, 1, 1, 1, threads, 1, 1, 0, stream, (Word)places, 0);
}

int set_up_harness(void **unused) {
    (void)unused;
    device_space = mmap(NULL, (size_t)SLOTS * SLOT_BYTES, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    driver_connect(&(Driver){.name = {kernel_name}, .parameter = {kernel_parameter}});
    return device_space == MAP_FAILED;
}

int reset_devices(void **unused) {
    (void)unused;
    for (int device = 1; device >= 0; device--) {
        CALL(cudaSetDevice, (Word)device);
        CALL(cudaDeviceReset, 0);
    }
    FAILS(cudaErrorUnknown, cudaGetLastError, 0);
    take_findings();
    return 0;
}
