/* The current device of a thread, and peer access between the first few devices. */
#include "analyzer/engine/models/models.h"
#include "analyzer/engine/paths/outcomes.h"
#include "analyzer/engine/state/arithmetic.h"
#include "analyzer/engine/state/facts.h"

enum { MAX_PEERS = 8 };

/* 0 if either device is not known. */
static uint64_t peer_bit(const State *state, Term from, Term to) {
    from = facts_simplify(state, from);
    to = facts_simplify(state, to);
    if (from.sum || to.sum || (uint64_t)from.constant >= MAX_PEERS || (uint64_t)to.constant >= MAX_PEERS)
        return 0;
    return UINT64_C(1) << (MAX_PEERS * from.constant + to.constant);
}

bool devices_are_peers(const State *state, Term from, Term to) {
    uint64_t bit = peer_bit(state, from, to);
    return state->process.peers_unknown || (bit ? state->process.peers & bit : state->process.peers);
}

static void select_device(State *state, Term device, bool is_known) {
    state->thread.device = device;
    state->thread.selected = current_site(state);
    state->thread.unseen_selection = !is_known;
}

void devices_model(Call *call) {
    State *state = call->state;
    Argument named = call_argument(call, ARG_DEVICE);
    Term device = named.is_present ? value_term(state, named.value) : unknown_term(state->engine);
    uint64_t bit = peer_bit(state, state->thread.device, device);
    switch (call->api->action) {
    case API_SET_DEVICE:
        status_note_recovery(call);
        select_device(state, device, named.is_present);
        break;
    case API_SET_CONTEXT: select_device(state, unknown_term(state->engine), false); break;
    case API_GET_DEVICE:
        if (facts_decide(state, IR_GREATER_EQUAL, state->thread.device) == TRUTH_UNKNOWN)
            facts_assume(state, IR_GREATER_EQUAL, state->thread.device);
        cuda_give(call, call_argument(call, ARG_OUT_INT), sizeof(int32_t), value_number(state->thread.device));
        break;
    case API_COUNT_DEVICES:
        facts_bound(state, device, (Range){0, INT16_MAX});
        cuda_give(call, call_argument_at(call, 0), sizeof(int32_t), value_number(device));
        break;
    case API_ENABLE_PEER:
        state->process.peers |= bit;
        state->process.peers_unknown = state->process.peers_unknown || !bit;
        break;
    default: state->process.peers &= ~bit;
    }
}
