/* leak. What is unreleased at exit is a note, and a warning if no pointer to it is left anywhere. */
#include "interposer/checks/checks.h"
#include "interposer/checks/draft.h"
#include "interposer/checks/words.h"
#include "interposer/state/unreleased.h"

static void report_group(Unreleased group) {
    const Resource *example = group.items[0];
    size_t lost = 0;
    for (size_t i = 0; i < group.count; i++)
        if (unreleased_is_lost(group.items[i]) && lost++ == 0)
            example = group.items[i];
    Draft *draft = draft_at(example->created, RULE_LEAK, lost ? SEVERITY_WARNING : SEVERITY_NOTE);
    if (!draft)
        return;
    draft_say(draft, (ChannelSubject){example->creator->name, result_argument(example->creator)},
              CHANNEL_NAME("this") ", %s, %s", resource_text(example).text,
              lost ? "is never released, and the last pointer to it is lost" : "is still held when the process ends");
    draft->finding.count = lost ? lost : group.count;
    draft->finding.device = example->device == ANY_DEVICE ? 0 : example->device;
    draft_send(draft);
}

void check_leaks(void) {
    unreleased_visit(report_group);
}
