/* wrong-stream. The capture may use a stray launch's memory only later, so the launch is judged when the capture ends.
 */
#include "interposer/checks/checks.h"
#include "interposer/checks/draft.h"
#include "interposer/state/captures.h"

/* Another offset in an allocation may be another array of a pool that was not declared. */
static bool shares_memory(const Touch *touch, uintptr_t address, const Allocation *allocation) {
    return address == touch->address || address - touch->address < touch->bytes ||
           (allocation->source == SOURCE_BLOCK && touch->address - memory_start(allocation) < memory_size(allocation));
}

static const Touch *captured_use(const Capture *capture, uintptr_t address) {
    const Allocation *allocation = memory_block_at(address);
    for (int i = 0; allocation && i < capture->footprint.count; i++)
        if (shares_memory(&capture->footprint.touches[i], address, allocation))
            return &capture->footprint.touches[i];
    return NULL;
}

static void report(const Capture *capture, const Stray *stray, const Touch *captured) {
    Draft *draft = draft_at(stray->stack, RULE_WRONG_STREAM, SEVERITY_WARNING);
    if (!draft)
        return;
    draft_say(draft, (ChannelSubject){CHANNEL_LAUNCH, stray->argument},
              "kernel '%s' gets " NAMED " on the default stream while another is captured, so no replay runs it",
              stray->kernel->name, stray->address);
    draft_note(draft, capture->begun, "the capture began here");
    draft_note(draft, captured->stack, "this uses the same memory, and is captured");
    draft->finding.help = "launch it on the stream that is being captured";
    draft_send(draft);
}

void check_strays(Call *call) {
    const Capture *capture = call->timeline ? capture_find(call->timeline->capture) : NULL;
    StackId reported = 0;
    for (int i = 0; capture && i < capture->stray_count; i++) {
        const Stray *stray = &capture->strays[i];
        const Touch *captured = stray->stack == reported ? NULL : captured_use(capture, stray->address);
        if (captured && module_of_caller(stray->stack).owner != OWNER_LIBRARY) {
            report(capture, stray, captured);
            reported = stray->stack;
        }
    }
}
