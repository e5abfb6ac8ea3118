#include "analyzer/frontend/lower/builder.h"

#include "analyzer/frontend/lower/cleanups.h"

#define BLOCK_AT(l, index) (&g_array_index((l)->blocks, IrBlock, index))

void builder_start(Lowering *l, Translation *t, Function *function) {
    *l = (Lowering){.t = t,
                    .function = function,
                    .nodes = g_ptr_array_new_with_free_func(g_free),
                    .locals = g_array_new(false, false, sizeof(IrLocal)),
                    .blocks = g_array_new(false, false, sizeof(IrBlock)),
                    .code = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref),
                    .location = function->ir->location,
                    .variables = declaration_table_new(NULL),
                    .returned = clang_getNullCursor(),
                    .cleanups = g_array_new(false, false, sizeof(Cleanup)),
                    .fork = IR_NO_BLOCK,
                    .labels = g_hash_table_new(NULL, NULL),
                    .on_break = {IR_NO_BLOCK, 0},
                    .on_continue = {IR_NO_BLOCK, 0},
                    .handled_errors = g_hash_table_new(NULL, NULL)};
    SourceFile *file = source_file_of(t, function->declaration);
    l->mentions_cuda = file && source_mentions_cuda(file);
    g_array_append_vals(l->locals, function->ir->locals, function->ir->parameter_count);
    l->current = new_block(l);
}

/* Where a chain of blocks that only jump ends. */
static void skip_empty(const Lowering *l, int32_t *block) {
    enum { MAX_JUMPS = 16 };
    for (int i = 0; i < MAX_JUMPS && *block != IR_NO_BLOCK && BLOCK_AT(l, *block)->exit == IR_JUMP &&
                    ((GArray *)l->code->pdata[*block])->len == 0;
         i++)
        *block = BLOCK_AT(l, *block)->next;
}

static void reach(GArray *pending, int32_t *numbers, int32_t block) {
    if (block == IR_NO_BLOCK || numbers[block] != IR_NO_BLOCK)
        return;
    numbers[block] = 0;
    g_array_append_val(pending, block);
}

/* Gives IR_NO_BLOCK to those that nothing leads to. Returns how many remain. */
static uint32_t number_blocks(const Lowering *l, int32_t *numbers) {
    g_autoptr(GArray) pending = g_array_new(false, false, sizeof(int32_t));
    for (guint i = 0; i < l->blocks->len; i++)
        numbers[i] = IR_NO_BLOCK;
    reach(pending, numbers, 0);
    for (guint i = 0; i < pending->len; i++) {
        int32_t block = g_array_index(pending, int32_t, i);
        const GArray *code = l->code->pdata[block];
        skip_empty(l, &BLOCK_AT(l, block)->next);
        skip_empty(l, &BLOCK_AT(l, block)->otherwise);
        reach(pending, numbers, BLOCK_AT(l, block)->next);
        reach(pending, numbers, BLOCK_AT(l, block)->otherwise);
        for (guint j = 0; j < code->len; j++)
            reach(pending, numbers, g_array_index(code, IrInstruction, j).unwind);
    }
    int32_t count = 0;
    for (guint i = 0; i < l->blocks->len; i++)
        if (numbers[i] != IR_NO_BLOCK)
            numbers[i] = count++;
    return count;
}

static void renumber(int32_t *block, const int32_t *numbers) {
    if (*block != IR_NO_BLOCK)
        *block = numbers[*block];
}

static void hand_over_blocks(const Lowering *l, IrFunction *ir) {
    g_autofree int32_t *numbers = g_new0(int32_t, l->blocks->len);
    ir->block_count = number_blocks(l, numbers);
    ir->blocks = ir_allocate(l->t->unit, ir->block_count, sizeof(IrBlock));
    for (guint i = 0; i < l->blocks->len; i++) {
        if (numbers[i] == IR_NO_BLOCK)
            continue;
        const GArray *code = l->code->pdata[i];
        IrBlock *block = &ir->blocks[numbers[i]];
        *block = *BLOCK_AT(l, i);
        block->instructions = ir_duplicate(l->t->unit, code->data, code->len, sizeof(IrInstruction));
        block->instruction_count = code->len;
        renumber(&block->next, numbers);
        renumber(&block->otherwise, numbers);
        for (guint j = 0; j < code->len; j++)
            renumber(&block->instructions[j].unwind, numbers);
    }
}

void builder_finish(Lowering *l) {
    IrFunction *ir = l->function->ir;
    hand_over_blocks(l, ir);
    ir->locals = ir_duplicate(l->t->unit, l->locals->data, l->locals->len, sizeof(IrLocal));
    ir->local_count = l->locals->len;
    ir->temp_count = l->temp_count;
    g_ptr_array_unref(l->nodes);
    g_array_unref(l->locals);
    g_array_unref(l->blocks);
    g_ptr_array_unref(l->code);
    g_hash_table_unref(l->variables);
    g_array_unref(l->cleanups);
    g_hash_table_unref(l->labels);
    g_hash_table_unref(l->handled_errors);
}

IrOperand integer_operand(int64_t value) {
    return (IrOperand){.kind = IR_INTEGER, .integer = value};
}

IrOperand local_operand(uint32_t index) {
    return (IrOperand){.kind = IR_LOCAL, .index = index};
}

IrOperand global_operand(const IrGlobal *global) {
    return (IrOperand){.kind = IR_GLOBAL, .global = global};
}

IrOperand function_operand(const Function *function) {
    return (IrOperand){.kind = IR_FUNCTION, .function = function->ir};
}

IrOperand new_temp(Lowering *l) {
    l->temp_count = MAX(l->temp_count, l->next_temp + 1);
    return (IrOperand){.kind = IR_TEMP, .index = l->next_temp++};
}

Result scalar_result(IrOperand value, const IrType *type) {
    return (Result){.operand = value, .type = type};
}

Result object_result(IrOperand address, const IrType *type) {
    return (Result){.operand = address, .type = type, .is_object = true};
}

IrOperand add_local(Lowering *l, const char *name, const IrType *type, IrLocation location) {
    IrLocal local = {name, type, location, false};
    g_array_append_val(l->locals, local);
    return local_operand(l->locals->len - 1);
}

IrOperand add_temporary(Lowering *l, const IrType *type) {
    IrOperand address = add_local(l, NULL, type, l->location);
    emit(l, (IrInstruction){.opcode = IR_DECLARE, .a = address, .type = type});
    return address;
}

void locate(Lowering *l, Node *node) {
    if (!l->borrowing && node_span(l->t, node)->file)
        l->location = node->span.location;
}

const IrType *type_at(Lowering *l, Node *node) {
    return node_type(l->t, node);
}

const IrType *builtin(Lowering *l, const char *name) {
    return type_builtin(l->t, name);
}

IrInstruction *emit(Lowering *l, IrInstruction instruction) {
    GArray *code = l->code->pdata[l->current];
    instruction.flags |= l->flags;
    instruction.result = IR_NO_TEMP;
    instruction.unwind = IR_NO_BLOCK;
    instruction.location = l->location;
    instruction.arguments =
        ir_duplicate(l->t->unit, instruction.arguments, instruction.argument_count, sizeof(IrOperand));
    g_array_append_val(code, instruction);
    return &g_array_index(code, IrInstruction, code->len - 1);
}

IrOperand emit_value(Lowering *l, IrInstruction instruction) {
    IrOperand temp = new_temp(l);
    emit(l, instruction)->result = (int32_t)temp.index;
    return temp;
}

void emit_move(Lowering *l, IrOperand temp, IrOperand value) {
    emit(l, (IrInstruction){.opcode = IR_MOVE, .a = value})->result = (int32_t)temp.index;
}

IrOperand emit_load(Lowering *l, IrOperand address, const IrType *type) {
    return emit_value(l, (IrInstruction){.opcode = IR_LOAD, .a = address, .type = type});
}

void emit_store(Lowering *l, IrOperand address, IrOperand value, const IrType *type) {
    emit(l, (IrInstruction){.opcode = IR_STORE, .a = address, .b = value, .type = type});
}

IrOperand emit_binary(Lowering *l, IrOperator operation, IrOperand a, IrOperand b, const IrType *type) {
    return emit_value(l, (IrInstruction){.opcode = IR_BINARY, .operator = operation, .a = a, .b = b, .type = type});
}

IrOperand emit_element(Lowering *l, IrOperand address, IrOperand index, int64_t scale) {
    IrOperand base = address;
    base.text = NULL;
    IrOperand element = emit_value(l, (IrInstruction){.opcode = IR_OFFSET, .a = base, .b = index, .scale = scale});
    element.text = address.text;
    element.type = address.type;
    element.written_type = address.written_type;
    return element;
}

IrOperand emit_offset(Lowering *l, IrOperand address, int64_t bytes) {
    return bytes ? emit_element(l, address, integer_operand(bytes), 1) : address;
}

IrOperand emit_field(Lowering *l, IrOperand object, int64_t base, const IrType *record, const IrField *field) {
    IrOperand address = emit_offset(l, object, base + field->offset);
    /* What a library's pair or array holds counts as held by the whole. */
    if (field->name && !record->is_library) {
        address.record = record;
        address.field = field - record->fields;
        record_of(l->t, record)->is_used_with_cuda |=
            l->mentions_cuda && type_innermost_element(field->type)->kind == IR_TYPE_POINTER;
    }
    return address;
}

int32_t new_block(Lowering *l) {
    IrBlock block = {.exit = IR_UNREACHABLE, .next = IR_NO_BLOCK, .otherwise = IR_NO_BLOCK, .location = l->location};
    g_array_append_val(l->blocks, block);
    g_ptr_array_add(l->code, g_array_new(false, false, sizeof(IrInstruction)));
    return (int32_t)l->blocks->len - 1;
}

IrBlock *end_block(Lowering *l, IrExit exit, IrOperand value, int32_t next) {
    int32_t ended = l->current;
    l->current = new_block(l);
    *BLOCK_AT(l, ended) = (IrBlock){.exit = exit,
                                    .flags = l->flags,
                                    .value = value,
                                    .next = next,
                                    .otherwise = IR_NO_BLOCK,
                                    .location = l->location};
    return BLOCK_AT(l, ended);
}

void emit_jump(Lowering *l, int32_t block) {
    end_block(l, IR_JUMP, NO_OPERAND, block);
}

void emit_branch(Lowering *l, IrOperand condition, int32_t yes, int32_t no) {
    if (condition.kind == IR_INTEGER)
        emit_jump(l, condition.integer ? yes : no);
    else
        end_block(l, IR_BRANCH, condition, yes)->otherwise = no;
}

void continue_in(Lowering *l, int32_t block) {
    emit_jump(l, block);
    l->current = block;
}

CountedLoop loop_begin(Lowering *l, IrOperand count) {
    const IrType *size = builtin(l, "unsigned long");
    CountedLoop loop = {.counter = add_temporary(l, size), .test = new_block(l)};
    int32_t body = new_block(l);
    loop.step = new_block(l);
    loop.end = new_block(l);
    emit_store(l, loop.counter, integer_operand(0), size);
    continue_in(l, loop.test);
    loop.index = emit_load(l, loop.counter, size);
    IrOperand goes_on =
        count.kind == IR_UNKNOWN ? count : emit_binary(l, IR_LESS, loop.index, count, builtin(l, "bool"));
    end_block(l, IR_BRANCH, goes_on, body)->otherwise = loop.end;
    l->current = body;
    return loop;
}

void loop_end(Lowering *l, const CountedLoop *loop) {
    const IrType *size = builtin(l, "unsigned long");
    continue_in(l, loop->step);
    IrOperand next = emit_binary(l, IR_ADD, emit_load(l, loop->counter, size), integer_operand(1), size);
    emit_store(l, loop->counter, next, size);
    emit_jump(l, loop->test);
    l->current = loop->end;
}
