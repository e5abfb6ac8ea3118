/* unchecked-call and unchecked-launch. Dropped statuses are gathered over all roots and reported at the end, when it is
 * known whether another caller looks at them, and how the project writes its checks. */
#include "analyzer/checks/common/describe.h"
#include "analyzer/checks/fixes/wrappers.h"
#include "analyzer/engine/state/facts.h"

extern const Check unchecked;

typedef struct {
    CallSite site;
    Finding *finding; /* NULL for a call of free, which a fix may turn into a call with a status */
} Dropped;

typedef struct {
    GHashTable *read;        /* calls */
    GHashTable *seen;        /* calls that are in `dropped` */
    GArray *checked;         /* of CallSite */
    GArray *dropped;         /* of Dropped */
    GHashTable *maybe_empty; /* launches whose grid may have no block, which fails */
    bool leaves_errors;      /* the last error may be one that the program has tolerated */
} Statuses;

static void begin(Engine *engine) {
    *(Statuses *)check_data(engine, &unchecked) = (Statuses){g_hash_table_new(NULL, NULL),
                                                             g_hash_table_new(NULL, NULL),
                                                             g_array_new(FALSE, FALSE, sizeof(CallSite)),
                                                             g_array_new(FALSE, FALSE, sizeof(Dropped)),
                                                             g_hash_table_new(NULL, NULL),
                                                             false};
}

static bool is_release(const StatusUse *use) {
    if (use->api)
        return use->api->flags & API_RELEASE;
    return strstr(use->callee, "Destroy") || strstr(use->callee, "Free");
}

/* A bare cudaGetLastError clears the error, and a query is often made for its side effect. */
static bool is_dropped_on_purpose(const StatusUse *use) {
    const ApiFunction *api = use->api;
    if (!api || use->is_asserted)
        return false;
    return api->action == API_GET_LAST_ERROR || api->action == API_PEEK_LAST_ERROR || api->flags & API_PROBE;
}

static bool is_checked_elsewhere(const Engine *engine, const StatusUse *use, const IrInstruction *call) {
    const CallGraph *graph = &engine->graph;
    return use->is_covered || (use->is_runtime && engine->root_has_callers && graph->effects & EFFECT_LAST_ERROR) ||
           config_meaning(graph->config, call->macro) == MEANS_CHECK;
}

static Finding *describe_dropped(const StatusUse *use) {
    if (use->instruction->opcode == IR_LAUNCH)
        return finding_at(use->site, RULE_UNCHECKED_LAUNCH, SEVERITY_WARNING,
                          "nothing checks that kernel '%s' was launched", use->callee);
    const char *callee = use->returning_call ? use->returning_callee : use->api ? use->api->name : use->callee;
    Finding *finding = finding_at(use->returning_call ? use->returned_at : use->site, RULE_UNCHECKED_CALL,
                                  is_release(use) ? SEVERITY_NOTE : SEVERITY_WARNING, "the status of %s is %s", callee,
                                  use->is_asserted ? "checked only by assert, which NDEBUG removes" : "never checked");
    if (use->returning_call)
        finding_note_at(finding, use->site, "it is the status of %s", use->callee);
    return finding;
}

/* A check macro ends the path, but the program's own test of a status need not. */
static bool may_go_on_after_failure(const Engine *engine, const StatusUse *use, CallSite site) {
    if (use->is_read)
        return !site.call->macro;
    return !use->api || (!is_release(use) && failure_may_be_tolerated(&engine->graph, site));
}

static bool note_launch(const Launch *launch) {
    const State *state = launch->call->state;
    for (int axis = 0; axis < 3; axis++)
        if (launch->grid[axis].kind != VALUE_NUMBER ||
            facts_decide(state, IR_GREATER, launch->grid[axis].term) != TRUTH_YES)
            g_hash_table_add(((Statuses *)check_data(state->engine, &unchecked))->maybe_empty,
                             (void *)launch->call->instruction);
    return false;
}

static bool note_status(const StatusFate *fate) {
    Statuses *statuses = check_data(fate->engine, &unchecked);
    const StatusUse *use = fate->use;
    CallSite site = use->returning_call ? (CallSite){use->returning_call, use->returned_at.context->function}
                                        : (CallSite){use->instruction, use->site.context->function};
    statuses->leaves_errors |=
        use->is_runtime && use->instruction->opcode == IR_CALL && may_go_on_after_failure(fate->engine, use, site);
    if (use->is_read && g_hash_table_add(statuses->read, (void *)site.call))
        g_array_append_val(statuses->checked, site);
    if (!use->is_read && !is_dropped_on_purpose(use) && !is_checked_elsewhere(fate->engine, use, site.call) &&
        g_hash_table_add(statuses->seen, (void *)site.call))
        g_array_append_vals(statuses->dropped, &(Dropped){site, describe_dropped(use)}, 1);
    return false;
}

static bool note_release_on_host(const Release *release) {
    const Call *call = release->call;
    Statuses *statuses = check_data(call->state->engine, &unchecked);
    CallSite site = {call->instruction, current_site(call->state).context->function};
    if (release->space == SPACE_HOST && call->api && call->api->family == API_LIBC && call->operands &&
        g_hash_table_add(statuses->seen, (void *)site.call))
        g_array_append_vals(statuses->dropped, &(Dropped){site, NULL}, 1);
    return false;
}

/* The finding whose fix makes this call one of another function, or NULL. */
static Finding *renaming(const Engine *engine, const IrInstruction *call) {
    static const RuleId rules[] = {RULE_MISMATCHED_FREE, RULE_FREE_NON_CUDA_MEMORY};
    for (size_t i = 0; i < G_N_ELEMENTS(rules); i++) {
        Finding *finding = finding_committed(engine, rules[i], place_of(&call->location));
        if (finding && finding->edits->len)
            return finding;
    }
    return NULL;
}

static void settle(Engine *engine, const Statuses *statuses, const Wrappers *wrappers, const Dropped *dropped) {
    Finding *renamed = renaming(engine, dropped->site.call);
    bool loses_its_status = renamed && g_str_equal(g_array_index(renamed->edits, Edit, 0).text, "free");
    if (!dropped->finding) {
        if (renamed)
            wrappers_add_check(wrappers, dropped->site, renamed);
    } else if (loses_its_status || g_hash_table_contains(statuses->read, dropped->site.call)) {
        finding_free(dropped->finding);
    } else {
        const IrInstruction *call = dropped->site.call;
        if (call->opcode != IR_LAUNCH ||
            !(statuses->leaves_errors || g_hash_table_contains(statuses->maybe_empty, call)))
            wrappers_add_check(wrappers, dropped->site, dropped->finding);
        finding_commit(engine, dropped->finding);
    }
}

static void end(Engine *engine) {
    const Statuses *statuses = check_data(engine, &unchecked);
    g_autoptr(Wrappers) wrappers = wrappers_new(engine, statuses->checked);
    for (guint i = 0; i < statuses->dropped->len; i++)
        settle(engine, statuses, wrappers, &g_array_index(statuses->dropped, Dropped, i));
    g_hash_table_unref(statuses->read);
    g_hash_table_unref(statuses->seen);
    g_hash_table_unref(statuses->maybe_empty);
    g_array_unref(statuses->checked);
    g_array_unref(statuses->dropped);
}

const Check unchecked = {.data_size = sizeof(Statuses),
                         .begin = begin,
                         .end = end,
                         .release = note_release_on_host,
                         .launch = note_launch,
                         .status_fate = note_status};
