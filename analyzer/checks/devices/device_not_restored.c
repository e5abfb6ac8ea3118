#include "analyzer/checks/common/describe.h"
#include "analyzer/checks/common/tensors.h"
#include "analyzer/engine/state/facts.h"

extern const Check device_not_restored;

/* What the paths of one function that nothing here calls do with its caller's device. */
typedef struct {
    const IrFunction *function;
    bool restores;
    bool selects_fixed_device;
    Finding *change; /* for a path that leaves another one selected; may be NULL */
} Conduct;

typedef struct {
    GArray *callers_devices; /* of Term: what cudaGetDevice gave in this root before any was selected */
    GHashTable *used;        /* the locations of the selections in this root that work has followed */
    GArray *conducts;
} Devices;

static void begin(Engine *engine) {
    *(Devices *)check_data(engine, &device_not_restored) =
        (Devices){g_array_new(false, false, sizeof(Term)), g_hash_table_new(NULL, NULL),
                  g_array_new(false, false, sizeof(Conduct))};
}

/* Making a context or a stream is part of selecting a device. */
static bool is_work(const Call *call) {
    if (!call->api || call_is(call, API_FREE))
        return !call->api || !value_is_null(call_argument(call, ARG_POINTER).value);
    return call_is(call, API_ALLOCATE) || call_is(call, API_COPY) || call_is(call, API_MEMSET) ||
           call_is(call, API_LAUNCH) || call_is(call, API_SYNC_DEVICE) || call_is(call, API_SYNC_STREAM) ||
           call_has(call, API_RELEASE) || api_library_enqueues(call->api);
}

static bool note_call(const Call *call) {
    const Devices *devices = check_data(call->state->engine, &device_not_restored);
    if (call_is(call, API_GET_DEVICE) && !call->state->thread.selected.location)
        g_array_append_val(devices->callers_devices, call->state->thread.device);
    if (is_work(call))
        g_hash_table_add(devices->used, (void *)call->state->thread.selected.location);
    return false;
}

static bool is_callers_device(const Devices *devices, const State *state, Term device) {
    for (guint i = 0; i < devices->callers_devices->len; i++)
        if (facts_compare(state, device, IR_EQUAL, g_array_index(devices->callers_devices, Term, i)) == TRUTH_YES)
            return true;
    return false;
}

static Conduct *conduct_of(const Devices *devices, const IrFunction *function) {
    GArray *all = devices->conducts;
    if (!all->len || g_array_index(all, Conduct, all->len - 1).function != function)
        g_array_append_vals(all, &(Conduct){.function = function}, 1);
    return &g_array_index(all, Conduct, all->len - 1);
}

/* A selection that no path works under is there to change the device, or is a way back. So is one in a constructor, or
 * in a function that gives its caller the old device. */
static bool note_return(const RootReturn *end) {
    const State *state = end->state;
    const Devices *devices = check_data(state->engine, &device_not_restored);
    const FunctionInfo *info = function_info(&state->engine->graph, end->function);
    Site selected = state->thread.selected;
    if (!selected.location || state->thread.unseen_selection || state->failing || state->may_be_infeasible ||
        state->skipped_loop || !function_is_entry_point(info))
        return false;
    Conduct *conduct = conduct_of(devices, end->function);
    bool hands_back = state->result.kind == VALUE_NUMBER && state->result.term.sum &&
                      is_callers_device(devices, state, state->result.term);
    if (is_callers_device(devices, state, state->thread.device)) {
        conduct->restores = true;
    } else if (!conduct->change && !hands_back && end->function->kind != IR_CONSTRUCTOR &&
               g_hash_table_contains(devices->used, selected.location)) {
        conduct->change =
            finding_at(selected, RULE_DEVICE_NOT_RESTORED, SEVERITY_WARNING,
                       "'%s' returns with this device still selected, and not its caller's", end->function->name);
        finding_add_callers(conduct->change, selected);
        conduct->selects_fixed_device = !state->thread.device.sum;
    }
    return false;
}

/* Whether at least half of its siblings restore it, or most of the whole library. */
static bool is_custom(const GArray *conducts, const Conduct *suspect, bool among_all) {
    const Conduct *example = suspect->restores ? suspect : NULL;
    int balance = 0;
    for (const Conduct *other = (Conduct *)conducts->data; other < (Conduct *)conducts->data + conducts->len; other++) {
        if (!among_all && !functions_are_siblings(other->function, suspect->function))
            continue;
        balance += other->restores ? 1 : other->change ? -1 : 0;
        example = !example && other->restores ? other : example;
    }
    if (!example || balance < among_all)
        return false;
    finding_note_at(suspect->change, (Site){&example->function->location, NULL}, "'%s' restores it%s",
                    example->function->name, example == suspect ? " on other paths" : "");
    return true;
}

/* The siblings of a framework's operator are the framework's own, which all restore. */
static bool goes_against_custom(const Engine *engine, const GArray *conducts, const Conduct *suspect) {
    return is_custom(conducts, suspect, false) || is_custom(conducts, suspect, true) ||
           tensor_parameter(engine, suspect->function);
}

static void end_root(Engine *engine) {
    const Devices *devices = check_data(engine, &device_not_restored);
    g_array_set_size(devices->callers_devices, 0);
    g_hash_table_remove_all(devices->used);
}

static void end(Engine *engine) {
    const Devices *devices = check_data(engine, &device_not_restored);
    /* A library with no such custom may mean to own the device, which is worth one note for a file. One that names
     * a fixed device certainly does. */
    g_autoptr(GHashTable) noted_files = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < devices->conducts->len; i++) {
        const Conduct *conduct = &g_array_index(devices->conducts, Conduct, i);
        if (!conduct->change)
            continue;
        if (!goes_against_custom(engine, devices->conducts, conduct))
            conduct->change->severity = SEVERITY_NOTE;
        if (conduct->change->severity > SEVERITY_NOTE ||
            (!conduct->selects_fixed_device && g_hash_table_add(noted_files, (void *)conduct->function->location.file)))
            finding_commit(engine, conduct->change);
        else
            finding_free(conduct->change);
    }
    g_array_unref(devices->callers_devices);
    g_hash_table_unref(devices->used);
    g_array_unref(devices->conducts);
}

const Check device_not_restored = {.data_size = sizeof(Devices),
                                   .begin = begin,
                                   .end_root = end_root,
                                   .end = end,
                                   .call = note_call,
                                   .root_return = note_return};
