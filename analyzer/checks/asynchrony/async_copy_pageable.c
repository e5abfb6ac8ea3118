#include "analyzer/checks/common/describe.h"

static bool check_transfer(const Transfer *transfer) {
    Call *call = transfer->call;
    bool is_download = state_space(call->state, transfer->to.pointer.value) == SPACE_HOST;
    Argument host = is_download ? transfer->to.pointer : transfer->from.pointer;
    if (!call_is(call, API_COPY) || !call_has(call, API_ASYNC) || state_space(call->state, host.value) != SPACE_HOST)
        return false;
    note_origin(claim(call->state, (Claim){.rule = RULE_ASYNC_COPY_PAGEABLE},
                      "%s cannot overlap with other work: %s points to pageable memory", describe_call(call),
                      describe_pointer(call->state, host)),
                host.value.region);
    return false;
}

const Check async_copy_pageable = {.transfer = check_transfer};
