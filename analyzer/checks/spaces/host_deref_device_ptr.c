#include "analyzer/checks/common/describe.h"
#include "analyzer/checks/common/device_use.h"
#include "analyzer/checks/common/sides.h"

/* A single element may be read of memory that others supply and that is managed. Copying it in bulk is another matter.
 */
static bool check_against_use(const HostAccess *access) {
    Site use = use_as_device(access->state, access->pointer.value);
    const Region *region = access->pointer.value.region;
    if (!use.location || !access->through || !region->holding)
        return false;
    Finding *finding = claim(
        access->state,
        (Claim){.rule = RULE_HOST_DEREF_DEVICE_PTR, .only_if_certain = true, .subject = access->pointer.value.region},
        "%s, on the host, %s through %s, which is used as device memory", access->through,
        access->writes ? "writes" : "reads", describe_pointer(access->state, access->pointer));
    note_use_as_device(finding, use);
    return true;
}

static bool side_uses_cuda(const Engine *engine, FunctionInfo *info, const IrBlock *branch, bool taken) {
    g_autofree bool *is_on_side = blocks_of_side(info, branch, taken);
    FOR_EACH_INSTRUCTION (at, info->function) {
        const FunctionInfo *callee = at->a.kind == IR_FUNCTION ? function_info(&engine->graph, at->a.function) : NULL;
        if (is_on_side[block - info->function->blocks] &&
            (at->opcode == IR_LAUNCH || (callee && callee->effects & EFFECT_LAUNCHES)))
            return true;
    }
    return false;
}

/* Whether a function that was handed the memory chose its CPU code over its GPU code, by a flag whose value is not
 * known here. The callers that pass device memory are taken to set that flag. */
static bool follows_choice_of_cpu(const State *state, const Region *region) {
    const Engine *engine = state->engine;
    const Context *chooser = current_site(state).context;
    while (chooser && !(function_info(&engine->graph, chooser->function)->effects & EFFECT_CUDA))
        chooser = chooser->caller;
    if (!chooser || !chooser->caller || chooser == current_site(state).context ||
        context_is_within(region->origin.context, chooser))
        return false;
    FunctionInfo *info = function_info(&engine->graph, chooser->function);
    const IrBlock *blocks = info->function->blocks;
    for (const Decision *decision = state->decisions; decision; decision = decision->earlier)
        if (decision->block >= blocks && decision->block < blocks + info->function->block_count &&
            side_uses_cuda(engine, info, decision->block, !decision->taken))
            return true;
    return false;
}

static bool check_host_access(const HostAccess *access) {
    State *state = access->state;
    Region *region = access->pointer.value.region;
    if (check_against_use(access))
        return true;
    if (state_space(state, access->pointer.value) != SPACE_DEVICE ||
        (region->global && region->global->space == IR_GLOBAL_SHARED) || follows_choice_of_cpu(state, region))
        return false;
    Finding *finding =
        claim(state, (Claim){.rule = RULE_HOST_DEREF_DEVICE_PTR, .is_about_kind = true, .subject = region},
              "%s %s through %s, which points to device memory",
              access->through ? describe(state, "%s, on the host,", access->through) : "host code",
              access->writes ? "writes" : "reads", describe_pointer(state, access->pointer));
    note_origin(finding, region);
    return true;
}

const Check host_deref_device_ptr = {.host_access = check_host_access};
