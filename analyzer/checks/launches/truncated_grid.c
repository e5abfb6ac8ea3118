#include "analyzer/checks/common/describe.h"
#include "analyzer/checks/fixes/fixes.h"

#include <string.h>

extern const Check truncated_grid;

/* Findings wait for the end of the root, since later code may deal with the remainder. Each is tagged with its
 * Quotient. */
static GArray *pending_findings(const Engine *engine) {
    GArray **pending = check_data(engine, &truncated_grid);
    return *pending ? *pending : (*pending = g_array_new(FALSE, FALSE, sizeof(Pending)));
}

static void round_up(Finding *finding, Engine *engine, const IrInstruction *division) {
    const IrLocation *location = &division->location;
    g_autofree char *dividend = fix_source_text(engine, location->file, location->begin, location->end);
    char *slash = dividend && division->operator == IR_DIVIDE ? strchr(dividend, '/') : NULL;
    if (!slash || strchr(slash + 1, '/') || slash[1] == '=' || strpbrk(dividend, "\r\n") || strchr(slash, '(') ||
        strstr(dividend, "++") || strstr(dividend, "--"))
        return;
    *slash = '\0';
    const char *divisor = g_strstrip(slash + 1);
    g_autofree char *text = g_strdup_printf("(%s + %s - 1) / %s", g_strstrip(dividend), divisor, divisor);
    fix_replace(finding, location->file, location->begin, location->end, text);
}

/* A sweep over sizes takes chosen values, which a summarised loop has lost. */
static bool is_swept(const Launch *launch, Term term) {
    const Symbol *symbol = term_symbol(&launch->call->state->engine->terms, term);
    return symbol && symbol->widened_by;
}

static const Quotient *rounded_down(const Launch *launch, int axis) {
    const Quotient *quotient = value_derivation(launch->grid[axis]).quotient;
    if (!quotient || quotient->dividend_is_sum || quotient->compensated || launch->block[axis].kind != VALUE_NUMBER ||
        !launch->summary->uses_block_index[axis] || launch->summary->has_stride_loop[axis])
        return NULL;
    if (is_swept(launch, quotient->dividend) || is_swept(launch, quotient->divisor))
        return NULL;
    return term_equal(quotient->divisor, launch->block[axis].term) ? quotient : NULL;
}

static bool check_launch(const Launch *launch) {
    Finding *finding = NULL;
    for (int axis = 0; axis < 3 && launch->summary && !launch->summary->is_partial; axis++) {
        const Quotient *quotient = rounded_down(launch, axis);
        if (!quotient)
            continue;
        if (!finding)
            finding =
                claim(launch->call->state,
                      (Claim){.rule = RULE_TRUNCATED_GRID,
                              .pending = pending_findings(launch->call->state->engine),
                              .tag = quotient},
                      "the grid of kernel '%s' is rounded down, so the last elements along %c %s no thread",
                      launch->name, 'x' + axis, quotient->dividend.sum || quotient->divisor.sum ? "may get" : "get");
        finding_note_at(finding, (Site){&quotient->instruction->location, NULL},
                        "this division drops the remainder along %c", 'x' + axis);
        if (launch->summary->has_bounds_test[axis])
            round_up(finding, launch->call->state->engine, quotient->instruction);
    }
    return finding;
}

static void end_root(Engine *engine) {
    g_autoptr(GArray) pending = g_steal_pointer((GArray **)check_data(engine, &truncated_grid));
    for (guint i = 0; pending && i < pending->len; i++) {
        Pending held = g_array_index(pending, Pending, i);
        if (((const Quotient *)held.tag)->compensated)
            finding_free(held.finding);
        else
            finding_commit(engine, held.finding);
    }
}

const Check truncated_grid = {.data_size = sizeof(GArray *), .end_root = end_root, .launch = check_launch};
