#include "analyzer/checks/common/device_use.h"

/* Whether the running function, or a method of its class that called it, has tested what may tell a kind of memory. */
static bool follows_flag(const State *state) {
    const Context *context = current_site(state).context;
    const IrType *owner = context->function->owner;
    for (; context; context = context->caller && context->caller->function->owner == owner ? context->caller : NULL) {
        const IrBlock *blocks = context->function->blocks;
        for (const Decision *decision = state->decisions; decision; decision = decision->earlier)
            if (decision->tests_flag && decision->block >= blocks &&
                decision->block < blocks + context->function->block_count)
                return true;
    }
    return false;
}

Site use_as_device(const State *state, Value pointer) {
    Region *region = value_region(pointer);
    if (!region || region->space != SPACE_UNKNOWN)
        return (Site){0};
    Traits traits = state_traits(state, region);
    if (traits.life == LIFE_LIVE && !traits.escaped && traits.used_as_device.location)
        return traits.used_as_device;
    if (!region->holding || !region->holding->is_likely_device)
        return (Site){0};
    return follows_flag(state) ? (Site){0} : region->origin;
}

void note_use_as_device(Finding *finding, Site use) {
    finding->severity = SEVERITY_WARNING;
    finding_note_at(finding, use, "this call shows it to be on the device");
}
