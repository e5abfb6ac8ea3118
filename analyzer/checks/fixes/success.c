#include "analyzer/checks/fixes/success.h"

enum { MAX_STEPS = 2000, MAX_DEPTH = 4, SOME_FAILURE = 2 };

typedef struct {
    bool is_known;
    int64_t value;
} Number;

typedef struct {
    const CallGraph *graph;
    const WrappedCall *wrapped;
    Number status;
    int steps;
} Walk;

/* Temporaries come first among the variables, and then the locals. */
typedef struct {
    Walk *walk;
    const IrFunction *function;
    int depth; /* 0 in the function that holds the call */
    Number *variables;
} Frame;

static bool is_inside(const Frame *frame, const IrLocation *location) {
    const WrappedCall *wrapped = frame->walk->wrapped;
    return frame->depth > 0 || (location->file == wrapped->call->location.file &&
                                location->line >= wrapped->first_line && location->line <= wrapped->last_line);
}

/* Code of the call's own arguments, or that the compiler adds for them. */
static bool is_argument(const Frame *frame, const IrInstruction *instruction) {
    const IrLocation *call = &frame->walk->wrapped->call->location, *location = &instruction->location;
    return frame->depth == 0 &&
           (instruction->flags & IR_IMPLICIT || (location->begin >= call->begin && location->end <= call->end));
}

static Number number_of(const Frame *frame, const IrOperand *operand) {
    if (operand->kind == IR_INTEGER)
        return (Number){true, operand->integer};
    return operand->kind == IR_TEMP ? frame->variables[operand->index] : (Number){0};
}

static Number *own_local(const Frame *frame, const IrOperand *address) {
    bool is_own = address->kind == IR_LOCAL && is_inside(frame, &frame->function->locals[address->index].location);
    return is_own ? &frame->variables[frame->function->temp_count + address->index] : NULL;
}

static Number compare(IrOperator operator, Number a, Number b) {
    bool holds[] = {a.value == b.value, a.value != b.value, a.value<b.value, a.value <= b.value, a.value> b.value,
                    a.value >= b.value};
    return a.is_known && b.is_known && operator >= IR_EQUAL ? (Number){true, holds[operator - IR_EQUAL]} : (Number){0};
}

static unsigned follow(const Frame *frame, int32_t block, uint32_t first);

static unsigned follow_call(const Frame *frame, const IrInstruction *call) {
    const IrFunction *named = call->a.kind == IR_FUNCTION && !(call->flags & IR_VIRTUAL) ? call->a.function : NULL;
    const FunctionInfo *info = named ? function_info(frame->walk->graph, named) : NULL;
    if (named && (g_str_has_suffix(named->name, "GetErrorString") || g_str_has_suffix(named->name, "GetErrorName")))
        return 0;
    if (!info || frame->depth == MAX_DEPTH)
        return DOES_SOMETHING | (!named || !named->is_library ? DOES_THROW | DOES_END_PROCESS : 0);
    const IrFunction *function = info->function;
    g_autofree Number *variables = g_new0(Number, function->temp_count + function->local_count + 1);
    for (uint32_t i = 0; i < MIN(call->argument_count, function->parameter_count); i++)
        variables[function->temp_count + i] = number_of(frame, &call->arguments[i]);
    return follow(&(Frame){frame->walk, function, frame->depth + 1, variables}, 0, 0);
}

static unsigned step(const Frame *frame, const IrInstruction *at) {
    Number result = {0}, *local = own_local(frame, &at->a);
    unsigned does = 0;
    switch (at->opcode) {
    case IR_MOVE:
    case IR_CAST: result = number_of(frame, &at->a); break;
    case IR_BINARY: result = compare(at->operator, number_of(frame, &at->a), number_of(frame, &at->b)); break;
    case IR_LOAD: result = local ? *local : result; break;
    case IR_STORE:
        if (local)
            *local = number_of(frame, &at->b);
        does = local ? 0 : DOES_SOMETHING;
        break;
    case IR_DECLARE:
    case IR_OFFSET:
    case IR_SIZEOF: break;
    case IR_CALL: does = is_argument(frame, at) ? 0 : follow_call(frame, at); break;
    default: does = DOES_SOMETHING;
    }
    if (at->result != IR_NO_TEMP)
        frame->variables[at->result] = at == frame->walk->wrapped->call ? frame->walk->status : result;
    return is_argument(frame, at) ? 0 : does;
}

static unsigned follow_both(const Frame *frame, const IrBlock *block) {
    g_autofree Number *copy =
        g_memdup2(frame->variables, (frame->function->temp_count + frame->function->local_count + 1) * sizeof(Number));
    return follow(&(Frame){frame->walk, frame->function, frame->depth, copy}, block->next, 0) |
           follow(frame, block->otherwise, 0);
}

static unsigned follow(const Frame *frame, int32_t index, uint32_t first) {
    const IrBlock *block = &frame->function->blocks[index];
    unsigned does = 0;
    if ((frame->walk->steps += (int)block->instruction_count + 1) > MAX_STEPS)
        return DOES_SOMETHING | DOES_RETURN | DOES_THROW | DOES_END_PROCESS;
    for (uint32_t i = first; i < block->instruction_count; i++) {
        if (!is_inside(frame, &block->instructions[i].location))
            return does;
        does |= step(frame, &block->instructions[i]);
    }
    Number condition = number_of(frame, &block->value);
    if (!is_inside(frame, &block->location))
        return does;
    switch (block->exit) {
    case IR_JUMP: return does | follow(frame, block->next, 0);
    case IR_BRANCH:
        return does | (condition.is_known ? follow(frame, condition.value ? block->next : block->otherwise, 0)
                                          : follow_both(frame, block));
    case IR_RETURN: return does | (frame->depth == 0 && !(block->flags & IR_IMPLICIT) ? DOES_RETURN : 0);
    case IR_THROW: return does | DOES_THROW;
    default: return does | DOES_END_PROCESS;
    }
}

unsigned wrapped_call_does(const CallGraph *graph, const WrappedCall *wrapped, bool succeeds) {
    const IrFunction *function = wrapped->function;
    g_autofree Number *variables = g_new0(Number, function->temp_count + function->local_count + 1);
    Frame frame = {&(Walk){graph, wrapped, {true, succeeds ? 0 : SOME_FAILURE}, 0}, function, 0, variables};
    for (uint32_t b = 0; b < function->block_count; b++) {
        const IrBlock *block = &function->blocks[b];
        uint32_t first = 0;
        while (first < block->instruction_count && &block->instructions[first] != wrapped->call)
            first++;
        if (first == block->instruction_count)
            continue;
        while (first > 0 && is_inside(&frame, &block->instructions[first - 1].location))
            first--;
        return follow(&frame, (int32_t)b, first);
    }
    return DOES_SOMETHING;
}
