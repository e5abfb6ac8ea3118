/* Maps, sets, lists and queues. Their elements are not followed; all that is known is that one is empty from its
 * clear() until it is next changed, so that a loop over it then does nothing. */
#include "analyzer/engine/models/models.h"
#include "analyzer/engine/models/unseen.h"
#include "analyzer/engine/state/memory.h"

enum { EMPTY = 0x656d70 }; /* in the first bytes of such a collection, and of its iterators */

static bool is_marked_empty(const Call *call, uint32_t position) {
    return value_equal(memory_load(call->state, call_value(call, position), POINTER_BYTES, false),
                       value_integer(EMPTY));
}

static bool is_collection(const IrType *type) {
    return type && type->template_name &&
           IS_ANY_OF(type->template_name, "std::map", "std::multimap", "std::unordered_map", "std::unordered_multimap",
                     "std::set", "std::multiset", "std::unordered_set", "std::list", "std::deque");
}

bool collections_model(Call *call) {
    const char *name = function_short_name(call->callee);
    if (call->count == 2 && IS_ANY_OF(name, "operator==", "operator!=") && is_marked_empty(call, 0) &&
        is_marked_empty(call, 1)) {
        call->result = value_integer(g_str_equal(name, "operator=="));
        return true;
    }
    if (!call->count || !is_collection(call->callee->owner             ? call->callee->owner
                                       : call->callee->parameter_count ? type_target(call->callee->locals[0].type)
                                                                       : NULL))
        return false;
    if (g_str_equal(name, "clear")) {
        unseen_pass_to_library(call, 0);
        memory_store(call->state, call_self(call), POINTER_BYTES, value_integer(EMPTY));
        return true;
    }
    if (!is_marked_empty(call, 0))
        return false;
    if (IS_ANY_OF(name, "begin", "end", "cbegin", "cend", "find"))
        memory_store(call->state, call->result_address, POINTER_BYTES, value_integer(EMPTY));
    else if (IS_ANY_OF(name, "empty", "size"))
        call->result = value_integer(g_str_equal(name, "empty"));
    else
        return false;
    return true;
}
