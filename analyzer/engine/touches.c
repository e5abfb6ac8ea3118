#include "analyzer/engine/touches.h"

enum { WORDS = sizeof(PlaceSet) / sizeof(uint64_t), MAX_CALLER_DEPTH = 4 };

PlaceSet places_common(PlaceSet a, PlaceSet b) {
    for (int i = 0; i < WORDS; i++)
        a.words[i] &= b.words[i];
    return a;
}

PlaceSet places_without(PlaceSet a, PlaceSet b) {
    for (int i = 0; i < WORDS; i++)
        a.words[i] &= ~b.words[i];
    return a;
}

bool places_are_none(PlaceSet set) {
    return memcmp(&set, &(PlaceSet){0}, sizeof set) == 0;
}

bool places_meet(PlaceSet a, PlaceSet b) {
    return !places_are_none(places_common(a, b));
}

static void unite(PlaceSet *into, PlaceSet other) {
    for (int i = 0; i < WORDS; i++)
        into->words[i] |= other.words[i];
}

static PlaceSet only(const Touches *touches, const Holding *holding) {
    guint number = GPOINTER_TO_UINT(g_hash_table_lookup(touches->numbers, holding));
    PlaceSet set = {0};
    if (number)
        set.words[(number - 1) / 64 % WORDS] = UINT64_C(1) << (number - 1) % 64;
    return set;
}

bool places_have(const Touches *touches, PlaceSet set, const Holding *holding) {
    return places_meet(set, only(touches, holding));
}

/* The place whose address the operand is, or none. */
static PlaceSet place_at(Touches *touches, const Engine *engine, const IrOperand *operand) {
    const Holding *holding =
        operand->record ? spaces_of_field(engine->spaces, operand->record, operand->field)
        : operand->kind == IR_GLOBAL
            ? spaces_of_global(engine->spaces, ir_resolve_global(engine->graph.program, operand->global))
            : NULL;
    if (!holding || !holding->has_resource)
        return (PlaceSet){0};
    if (!g_hash_table_contains(touches->numbers, holding))
        g_hash_table_insert(touches->numbers, (void *)holding,
                            GUINT_TO_POINTER(g_hash_table_size(touches->numbers) + 1));
    PlaceSet place = only(touches, holding);
    unite(&touches->globals, operand->record ? (PlaceSet){0} : place);
    unite(&touches->ambiguous, holding->is_mixed ? place : (PlaceSet){0});
    unite(&touches->mixed, holding->is_mixed ? place : (PlaceSet){0});
    unite(&touches->never_released, holding->is_released ? (PlaceSet){0} : place);
    return place;
}

/* The next instruction of the block that uses a result; NULL if none does. */
static const IrInstruction *user_of(const IrBlock *block, const IrInstruction *maker) {
    for (const IrInstruction *at = maker + 1; at < block->instructions + block->instruction_count; at++)
        for (uint32_t i = 0; i < at->argument_count + 2; i++) {
            const IrOperand *operand = i == 0 ? &at->a : i == 1 ? &at->b : &at->arguments[i - 2];
            if (operand->kind == IR_TEMP && (int32_t)operand->index == maker->result)
                return at;
        }
    return NULL;
}

static void note_use(Touch *touch, const IrBlock *block, const IrInstruction *at, PlaceSet place) {
    bool gives_element =
        at->opcode == IR_OFFSET || (at->opcode == IR_CALL && at->a.kind == IR_FUNCTION && at->a.function->is_library &&
                                    at->a.function->kind == IR_METHOD && type_is_address(at->type));
    const IrInstruction *user = gives_element || at->opcode == IR_LOAD ? user_of(block, at) : NULL;
    if (gives_element && user) {
        note_use(touch, block, user, place);
    } else if (at->opcode == IR_LOAD) {
        unite(&touch->own_reads, place);
        if (user ? user->opcode == IR_BINARY : block->exit == IR_BRANCH)
            unite(&touch->tests, place);
    } else if (at->opcode != IR_ZERO && !(at->opcode == IR_STORE && at->b.kind == IR_INTEGER)) {
        const IrFunction *callee = at->a.kind == IR_FUNCTION ? at->a.function : NULL;
        unite(callee && callee->is_const_method ? &touch->own_reads : &touch->own_sets, place);
    }
}

static void read_function(Touches *touches, const Engine *engine, const FunctionInfo *info) {
    Touch *touch = &touches->of_function[info->index];
    FOR_EACH_INSTRUCTION (at, info->function) {
        const Holding *holding =
            at->opcode == IR_LOAD || at->opcode == IR_CALL ? spaces_of_result(engine->spaces, at) : NULL;
        touch->loads_cuda_pointer |= holding && holding->space != SPACE_HOST && holding->space != SPACE_UNKNOWN;
        for (uint32_t i = 0; i <= at->argument_count; i++) {
            PlaceSet place = place_at(touches, engine, i < at->argument_count ? &at->arguments[i] : &at->a);
            if (!places_are_none(place))
                note_use(touch, block, at, place);
        }
    }
    /* Copies and moves hand on what others made. */
    const IrFunction *function = info->function;
    if (!(info->effects & EFFECT_CUDA) || function->kind == IR_MOVE_CONSTRUCTOR)
        touch->own_sets = (PlaceSet){0};
    touch->reads = touch->own_reads;
    touch->sets = touch->own_sets;
}

static void spread_to_callers(const Touches *touches, const GPtrArray *functions) {
    for (int depth = 0; depth < MAX_CALLER_DEPTH; depth++) {
        for (guint f = 0; f < functions->len; f++) {
            const FunctionInfo *info = functions->pdata[f];
            Touch *touch = &touches->of_function[info->index];
            for (guint i = 0; i < info->callees->len; i++) {
                const Touch *callee = &touches->of_function[((const FunctionInfo *)info->callees->pdata[i])->index];
                unite(&touch->reads, callee->reads);
                unite(&touch->sets, callee->sets);
                unite(&touch->tests, callee->tests);
                touch->loads_cuda_pointer |= callee->loads_cuda_pointer;
            }
        }
    }
}

void touches_find(Touches *touches, const Engine *engine, const GPtrArray *functions) {
    *touches = (Touches){.of_function = g_new0(Touch, g_hash_table_size(engine->graph.functions) + 1),
                         .numbers = g_hash_table_new(NULL, NULL)};
    PlaceSet set_before = {0};
    for (guint i = 0; i < functions->len; i++) {
        const FunctionInfo *info = functions->pdata[i];
        read_function(touches, engine, info);
        PlaceSet sets = info->function->kind == IR_PLAIN_FUNCTION || info->function->kind == IR_METHOD
                            ? touches->of_function[info->index].own_sets
                            : (PlaceSet){0};
        unite(&touches->ambiguous, places_common(set_before, sets));
        unite(&set_before, sets);
    }
    spread_to_callers(touches, functions);
}

void touches_clear(Touches *touches) {
    g_free(touches->of_function);
    g_hash_table_unref(touches->numbers);
}
