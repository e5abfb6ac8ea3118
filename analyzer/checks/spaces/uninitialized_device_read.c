#include "analyzer/checks/common/describe.h"
#include "analyzer/engine/state/memory.h"

extern const Check uninitialized_device_read;

typedef struct {
    const Region *region;
    uint64_t lockstep;
    bool spans_calls; /* of a life, so it holds only if none of the object's functions fills the memory */
} Reading;

/* A path that reads fresh memory counts even if others have older memory in its place. It does not if others have
 * written this same memory, since which path is real may depend on what the engine has lost. */
typedef struct {
    GArray *pending;     /* each tagged with its Reading */
    GHashTable *written; /* of the digests of Readings that found something there */
    GHashTable *filled;  /* the regions that anything but an accumulation writes */
} Readings;

static void *digest_of(Reading reading) {
    return GSIZE_TO_POINTER(digest_mix(reading.lockstep, reading.region->id));
}

/* A kernel may write through any pointer that the device has been told. */
static bool is_stored_on_device(const State *state, const Region *region) {
    for (uint32_t i = 0; i < state->object_count; i++) {
        const Object *holder = state->objects[i];
        bool is_on_device = holder->region->space > SPACE_HOST || holder->traits.used_as_device.location;
        for (uint32_t k = 0; is_on_device && k < holder->count; k++)
            if (value_region(holder->bindings[k].value) == region)
                return true;
    }
    return false;
}

/* Between two calls of a life, its real users may make others. */
static bool spans_calls(const State *state, const Region *region) {
    return state->engine->root_kind == ROOT_LIFE &&
           context_root(region->origin.context) != context_root(current_site(state).context);
}

static void note_filling(const State *state, Value pointer) {
    const Readings *readings = check_data(state->engine, &uninitialized_device_read);
    if (value_region(pointer) && pointer.region->is_private)
        g_hash_table_add(readings->filled, pointer.region);
}

static bool note_transfer(const Transfer *transfer) {
    note_filling(transfer->call->state, transfer->to.pointer.value);
    return false;
}

/* A kernel that is not fully seen may write whatever it gets. */
static bool note_launch(const Launch *launch) {
    for (uint32_t i = 0; (!launch->summary || launch->summary->is_partial) && i < launch->argument_count; i++)
        note_filling(launch->call->state, launch->arguments[i].value);
    return false;
}

static bool check_device_access(const DeviceAccess *access) {
    State *state = access->call->state;
    Region *region = value_region(access->pointer.value);
    if (!access->launch || access->access->escapes || g_ptr_array_find(access->launch->filled, region, NULL))
        note_filling(state, access->pointer.value);
    if (!access->launch || !access->access->uses_old_contents || !access_is_certain(access) ||
        access->launch->summary->is_partial || !region || region->kind != REGION_CUDA ||
        region->space != SPACE_DEVICE || region->has_owner || !region->api || region->api->family == API_LIBRARY)
        return false;
    const Readings *readings = check_data(state->engine, &uninitialized_device_read);
    Reading reading = {region, state->engine->lockstep->serial, spans_calls(state, region)};
    Traits traits = state_traits(state, region);
    /* A captured kernel runs at some later time. */
    if (traits.life != LIFE_LIVE || traits.escaped || value_is_null(traits.size) ||
        !memory_is_blank(state, access->pointer.value) || g_ptr_array_find(access->launch->filled, region, NULL) ||
        is_stored_on_device(state, region) || state->process.capture.location ||
        (reading.spans_calls && !access->access->writes)) {
        g_hash_table_add(readings->written, digest_of(reading));
        return false;
    }
    Finding *finding =
        claim(state,
              (Claim){.rule = RULE_UNINITIALIZED_DEVICE_READ,
                      .subject = region,
                      .pending = readings->pending,
                      .tag = arena_copy(&state->engine->arena, &reading, sizeof reading)},
              "%s reads %s, which nothing has written", describe_user(access), describe_accessed(access));
    /* A method whose file was not linted may clear it. */
    finding->severity = reading.spans_calls ? SEVERITY_WARNING : finding->severity;
    note_kernel_access(finding, access);
    note_origin(finding, region);
    return false;
}

static void begin(Engine *engine) {
    *(Readings *)check_data(engine, &uninitialized_device_read) = (Readings){
        g_array_new(false, false, sizeof(Pending)), g_hash_table_new(NULL, NULL), g_hash_table_new(NULL, NULL)};
}

static void end_root(Engine *engine) {
    const Readings *readings = check_data(engine, &uninitialized_device_read);
    for (guint i = 0; i < readings->pending->len; i++) {
        Pending held = g_array_index(readings->pending, Pending, i);
        const Reading *reading = held.tag;
        if (g_hash_table_contains(readings->written, digest_of(*reading)) ||
            (reading->spans_calls &&
             (!reading->region->is_private || g_hash_table_contains(readings->filled, reading->region))))
            finding_free(held.finding);
        else
            finding_commit(engine, held.finding);
    }
    g_array_set_size(readings->pending, 0);
    g_hash_table_remove_all(readings->written);
    g_hash_table_remove_all(readings->filled);
}

static void end(Engine *engine) {
    const Readings *readings = check_data(engine, &uninitialized_device_read);
    g_array_unref(readings->pending);
    g_hash_table_unref(readings->written);
    g_hash_table_unref(readings->filled);
}

const Check uninitialized_device_read = {.data_size = sizeof(Readings),
                                         .begin = begin,
                                         .end_root = end_root,
                                         .end = end,
                                         .transfer = note_transfer,
                                         .launch = note_launch,
                                         .device_access = check_device_access};
