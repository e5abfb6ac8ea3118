/* use-after-free and missing-sync, for pageable memory that a graph or a batch of copies still refers to. */
#include "interposer/checks/checks.h"
#include "interposer/checks/draft.h"
#include "interposer/state/threads.h"

void check_graph_loans(Call *call) {
    for (const Use *use = call->uses; call_does(call, API_LAUNCH_GRAPH) && use < call->uses + call->use_count; use++) {
        const Loan *loan = use->allocation ? NULL : loan_of(&use->touch);
        if (!loan || (!loan->release && !loan_has_lost_its_frame(loan)))
            continue;
        Draft *draft = draft_of(call, RULE_USE_AFTER_FREE, SEVERITY_ERROR);
        if (!draft)
            return;
        draft_say(draft, subject_of_role(call, ARG_NONE), "the graph copies %s %s",
                  use->touch.mode == TOUCH_READS ? "from" : "to",
                  loan->release ? "host memory that has been freed" : "a local variable whose function has returned");
        draft_note(draft, use->touch.stack, "the graph was given its address here, and not its contents");
        draft_note(draft, loan->release, "it was freed here");
        draft->finding.help = "keep the host's side of the copy alive for as long as the graph is launched";
        draft_send(draft);
        return;
    }
}

void check_loan_release(const Loan *loan, StackId stack) {
    if (!loan->moment.timeline || order_is_complete(loan->moment) || thread_role.is_drivers ||
        module_of_caller(loan->touch.stack).owner != OWNER_PROGRAM)
        return;
    Draft *draft = draft_at(stack, RULE_MISSING_SYNC, SEVERITY_ERROR);
    if (!draft)
        return;
    draft_say(draft, (ChannelSubject){0}, "host memory is freed while a copy may still have to %s it",
              loan->touch.mode == TOUCH_READS ? "read" : "write");
    draft_note(draft, loan->touch.stack, "this copy is done in its stream's order, and nothing has waited for it");
    draft_send(draft);
}
