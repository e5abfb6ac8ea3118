#include "analyzer/engine/paths/trace.h"

#include "analyzer/ir/print.h"

#include <inttypes.h>

static void print_term(const Terms *terms, Term term) {
    for (uint32_t i = 0; term.sum && i < term.sum->count; i++) {
        const Monomial *monomial = &term.sum->monomials[i];
        printf("%" PRId64, monomial->coefficient);
        for (int k = 0; k < MAX_FACTORS && monomial->factors[k]; k++)
            printf("*%c%u", symbol_get(terms, monomial->factors[k])->from_status ? 's' : 'x', monomial->factors[k]);
        printf(" + ");
    }
    printf("%" PRId64, term.constant);
}

static void print_pointer(const State *state, Value pointer) {
    static const char *const SPACES[] = {"unknown", "host", "device", "pinned", "managed", "array"};
    static const char *const LIVES[] = {"", " released", " failed", " uncertain"};
    Region *region = pointer.region;
    Traits traits = state_traits(state, region);
    printf("region %u (%s%s%s%s%s", region->id, SPACES[region->space], region->holding ? " inferred" : "",
           region->is_guess ? " guess" : "", LIVES[traits.life], traits.escaped ? " escaped" : "");
    if (region->maker && region->origin.location)
        printf(", %s on line %u", region->maker, region->origin.location->line);
    if (traits.size.kind == VALUE_NUMBER) {
        printf(", bytes ");
        print_term(&state->engine->terms, traits.size.term);
    }
    printf(") + ");
}

static void print_path(const State *state, guint index, Value value) {
    printf("        path %u%s%s%s: ", index, state->failing ? ", failing" : "",
           state->skipped_loop ? ", skipped a loop" : "", state->may_be_infeasible ? ", may be infeasible" : "");
    if (value.kind == VALUE_POINTER)
        print_pointer(state, value);
    if (value.kind == VALUE_POINTER || value.kind == VALUE_NUMBER)
        print_term(&state->engine->terms, value.term);
    else
        printf("%s", value.kind == VALUE_FUNCTION ? value.function->name
                     : value.kind == VALUE_REAL   ? "a real number"
                                                  : "never assigned");
    putchar('\n');
}

bool trace_is_on(const Frame *frame) {
    const char *name = frame->engine->traced;
    return name &&
           (g_str_equal(frame->function->name, name) || g_str_equal(function_short_name(frame->function), name));
}

void trace_entry(const Frame *frame, const GPtrArray *states) {
    static const char *const ROOTS[] = {"from main", "on its own", "in an object's life"};
    printf("run of %s, %s, with %u paths, under pressure %d\n", frame->function->name, ROOTS[frame->engine->root_kind],
           states->len, run_pressure(frame->engine));
    for (const Context *context = frame->context; context->caller; context = context->caller)
        printf("  called by %s on line %u\n", context->caller->function->name, context->call->line);
}

void trace_instruction(const Frame *frame, const IrInstruction *instruction, const GPtrArray *states) {
    ir_print_instruction(stdout, frame->function, instruction);
    for (guint i = 0; instruction->result != IR_NO_TEMP && i < states->len; i++) {
        const State *state = g_ptr_array_index(states, i);
        print_path(state, i, state->temps[frame->base + instruction->result]);
    }
    fflush(stdout);
}
