/* size-overflow: a size that was a negative int before it was widened, and perhaps multiplied by an element's size. */
#include "interposer/checks/checks.h"
#include "interposer/checks/draft.h"
#include "interposer/checks/words.h"

enum { LARGEST_ELEMENT = 1 << 16 };

/* An allocation of SIZE_MAX is asked for on purpose, to see it fail. */
static bool is_negative(const Call *call, int64_t size) {
    return size < (call_does(call, API_ALLOCATE) ? -1 : 0) && size >= (int64_t)INT32_MIN * LARGEST_ELEMENT;
}

static void check_size(Call *call, uint64_t size, int argument) {
    if (call->explained || !is_negative(call, (int64_t)size) || call_owner(call) > OWNER_FRAMEWORK)
        return;
    Draft *draft = draft_of(call, RULE_SIZE_OVERFLOW, SEVERITY_ERROR);
    if (!draft)
        return;
    draft_say(draft, (ChannelSubject){call->function->name, argument},
              "%s gets a size of %" PRIu64 ", which is %" PRId64 " widened: an int has overflowed or is negative",
              call->function->name, size, (int64_t)size);
    draft_send(draft);
}

void check_sizes(Call *call) {
    static const ApiRole roles[] = {ARG_BYTES, ARG_ELEMENTS, ARG_HEIGHT, ARG_DEPTH, ARG_DST_PITCH, ARG_SRC_PITCH};
    if (!call_is_transfer(call) && !call_does(call, API_ALLOCATE) && !call_does(call, API_REGISTER))
        return;
    for (size_t i = 0; i < sizeof roles / sizeof *roles && !call_has(call, ARG_COUNT); i++)
        check_size(call, call_operand(call, roles[i]), call_operand_argument(call, roles[i]));
    for (const Use *use = call->uses; call_has(call, ARG_COUNT) && use < call->uses + call->use_count; use++)
        check_size(call, use->touch.bytes, call_argument(call, ARG_BYTES_LIST));
}
