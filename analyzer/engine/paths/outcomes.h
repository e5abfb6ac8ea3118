/* Whether calls succeed. Each call is taken to have worked until a branch on its status says otherwise; the path on
 * which it failed then loses what the call made, and keeps the failure as the thread's last error. */
#ifndef ANALYZER_ENGINE_PATHS_OUTCOMES_H
#define ANALYZER_ENGINE_PATHS_OUTCOMES_H

#include "analyzer/engine/events/call.h"
#include "analyzer/engine/state/status.h"

/* Makes the call's result a status. Returns NULL if the program cannot see it. */
Status *status_begin(Call *call, bool is_runtime);
void status_begin_launch(Call *call, const char *kernel);
void status_take_last_error(Call *call, bool clears);
/* Applies what a branch on `condition` has just said about the calls behind it. */
void status_after_branch(State *state, Term condition);
void status_returned(State *state, const IrInstruction *call, const Context *callee);
/* Notes that the program goes on after a failure, with `call` as its second attempt. */
void status_note_recovery(const Call *call);
/* Tells the checks what became of each status of this root. */
void status_end_root(Engine *engine);

#endif
