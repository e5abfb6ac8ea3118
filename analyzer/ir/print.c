/* One line for each instruction. %N is a temporary, &name#N a local's address, @name a global's. */
#include "analyzer/ir/print.h"

#include <inttypes.h>

static const char *const opcode_names[] = {
    [IR_MOVE] = "move",
    [IR_CAST] = "cast",
    [IR_BINARY] = "binary",
    [IR_SIZEOF] = "sizeof",
    [IR_OFFSET] = "offset",
    [IR_LOAD] = "load",
    [IR_STORE] = "store",
    [IR_COPY] = "copy",
    [IR_ZERO] = "zero",
    [IR_DECLARE] = "declare",
    [IR_NEW] = "new",
    [IR_DELETE] = "delete",
    [IR_SET_TYPE] = "set-type",
    [IR_CALL] = "call",
    [IR_LAUNCH] = "launch",
    [IR_AT_EXIT] = "at-exit",
    [IR_OPAQUE] = "opaque",
    [IR_PARALLEL_BEGIN] = "parallel-begin",
    [IR_PARALLEL_END] = "parallel-end",
};
static const char *const operator_names[] = {"add", "sub", "mul", "div", "rem", "shl", "shr", "and",
                                             "or",  "xor", "eq",  "ne",  "lt",  "le",  "gt",  "ge"};
static const char *const flag_names[] = {"assert",  "voided",   "statement", "sole-body",
                                         "virtual", "implicit", "try",       "per-thread"};

static const char *type_name(const IrType *type) {
    return type ? type->name : "?";
}

static void print_operand(FILE *out, const IrFunction *function, const IrOperand *operand) {
    switch (operand->kind) {
    case IR_NONE: fputs("none", out); break;
    case IR_UNKNOWN: fputs("unknown", out); break;
    case IR_TEMP: fprintf(out, "%%%u", operand->index); break;
    case IR_INTEGER: fprintf(out, "%" PRId64, operand->integer); break;
    case IR_FLOAT: fprintf(out, "%gf", operand->real); break;
    case IR_STRING: {
        g_autofree char *escaped = g_strescape(operand->string, NULL);
        fprintf(out, "\"%s\"", escaped);
        break;
    }
    case IR_LOCAL: {
        const char *name = function->locals[operand->index].name;
        fprintf(out, "&%s#%u", name ? name : "", operand->index);
        break;
    }
    case IR_GLOBAL: fprintf(out, "@%s", operand->global->name); break;
    case IR_FUNCTION: fputs(operand->function->name, out); break;
    case IR_RESULT_ADDRESS: fputs("&result", out); break;
    }
}

static void print_flags(FILE *out, unsigned flags) {
    for (size_t i = 0; i < G_N_ELEMENTS(flag_names); i++)
        if (flags & (1U << i))
            fprintf(out, " %s", flag_names[i]);
}

static void print_notes(FILE *out, const IrOperand *operand) {
    if (!operand->text)
        return;
    fprintf(out, " {%s%s", operand->is_rvalue ? "rvalue " : "", operand->text);
    if (operand->type)
        fprintf(out, ": %s", operand->type->name);
    if (operand->written_type && operand->written_type != operand->type)
        fprintf(out, " from %s", operand->written_type->name);
    fputc('}', out);
}

static void print_operands(FILE *out, const IrFunction *function, const IrInstruction *instruction) {
    bool calls = instruction->opcode == IR_CALL || instruction->opcode == IR_LAUNCH;
    if (instruction->a.kind != IR_NONE) {
        fputc(' ', out);
        print_operand(out, function, &instruction->a);
    }
    if (calls || instruction->argument_count) {
        fputc('(', out);
        for (uint32_t i = 0; i < instruction->argument_count; i++) {
            fputs(i ? ", " : "", out);
            print_operand(out, function, &instruction->arguments[i]);
        }
        fputc(')', out);
    }
    if (instruction->b.kind != IR_NONE) {
        fputs(calls ? " into " : ", ", out);
        print_operand(out, function, &instruction->b);
    }
    if (instruction->opcode == IR_OFFSET)
        fprintf(out, " * %" PRId64, instruction->scale);
}

void ir_print_instruction(FILE *out, const IrFunction *function, const IrInstruction *instruction) {
    fputs("    ", out);
    if (instruction->result != IR_NO_TEMP)
        fprintf(out, "%%%d = ", instruction->result);
    fputs(instruction->opcode == IR_BINARY ? operator_names[instruction->operator] : opcode_names[instruction->opcode],
          out);
    print_operands(out, function, instruction);
    if (instruction->type)
        fprintf(out, " : %s", instruction->type->name);
    fprintf(out, "  ; %u:%u", instruction->location.line, instruction->location.column);
    print_flags(out, instruction->flags);
    if (instruction->unwind != IR_NO_BLOCK)
        fprintf(out, " unwind b%d", instruction->unwind);
    if (instruction->macro)
        fprintf(out, " in %s", instruction->macro);
    print_notes(out, &instruction->a);
    print_notes(out, &instruction->b);
    for (uint32_t i = 0; i < instruction->argument_count; i++)
        print_notes(out, &instruction->arguments[i]);
    fputc('\n', out);
}

static void print_exit(FILE *out, const IrFunction *function, const IrBlock *block) {
    static const char *const names[] = {"jump", "branch", "return", "throw", "unreachable"};
    fprintf(out, "    %s", names[block->exit]);
    if (block->value.kind != IR_NONE) {
        fputc(' ', out);
        print_operand(out, function, &block->value);
    }
    if (block->next != IR_NO_BLOCK)
        fprintf(out, " b%d", block->next);
    if (block->otherwise != IR_NO_BLOCK)
        fprintf(out, " b%d", block->otherwise);
    fprintf(out, "  ; %u:%u", block->location.line, block->location.column);
    print_flags(out, block->flags);
    print_notes(out, &block->value);
    fputc('\n', out);
}

static void print_function(FILE *out, const IrFunction *function) {
    const char *kind = function->is_kernel ? "kernel" : function->is_device_only ? "device" : "function";
    fprintf(out, "%s %s(", function->block_count ? kind : "declare", function->name);
    for (uint32_t i = 0; i < function->parameter_count; i++) {
        const IrLocal *parameter = &function->locals[i];
        fprintf(out, "%s%s: %s", i ? ", " : "", parameter->name ? parameter->name : "", type_name(parameter->type));
    }
    fprintf(out, ") : %s  ; %s%s%s%s\n", type_name(function->result_type), function->usr,
            function->is_library ? " library" : "", function->is_undeclared ? " undeclared" : "",
            function->is_noreturn ? " noreturn" : "");
    for (uint32_t i = 0; i < function->block_count; i++) {
        const IrBlock *block = &function->blocks[i];
        fprintf(out, "  b%u:\n", i);
        for (uint32_t j = 0; j < block->instruction_count; j++)
            ir_print_instruction(out, function, &block->instructions[j]);
        print_exit(out, function, block);
    }
}

static void print_record(FILE *out, const IrType *type) {
    fprintf(out, "record %s, %" PRId64 " bytes%s", type->name, type->size, type->is_library ? ", library" : "");
    if (type->template_name)
        fprintf(out, ", %s", type->template_name);
    for (uint32_t i = 0; i < type->argument_count; i++)
        fprintf(out, " <%s>", type_name(type->arguments[i]));
    fputc('\n', out);
    for (uint32_t i = 0; i < type->field_count; i++) {
        const IrField *field = &type->fields[i];
        fprintf(out, "    +%" PRId64 " %s: %s\n", field->offset, field->name ? field->name : "base", field->type->name);
    }
    for (uint32_t i = 0; i < type->method_count; i++)
        fprintf(out, "    method %s\n", type->methods[i]->name);
}

void ir_print(FILE *out, const IrUnit *unit) {
    static const char *const spaces[] = {"host", "device", "managed", "shared"};
    for (uint32_t i = 0; i < unit->type_count; i++)
        if (unit->types[i]->kind == IR_TYPE_RECORD)
            print_record(out, unit->types[i]);
    for (uint32_t i = 0; i < unit->global_count; i++) {
        const IrGlobal *global = unit->globals[i];
        fprintf(out, "global @%s : %s, %s%s%s  ; %s\n", global->name, global->type->name, spaces[global->space],
                global->is_defined ? "" : ", extern", global->initializer ? ", initialised" : "", global->usr);
    }
    for (uint32_t i = 0; i < unit->function_count; i++)
        print_function(out, unit->functions[i]);
    for (uint32_t i = 0; i < unit->gap_count; i++) {
        const IrGap *gap = &unit->gaps[i];
        fprintf(out, "gap %s:%u:%u: %s%s\n", gap->location.file ? gap->location.file : "", gap->location.line,
                gap->location.column, gap->message, gap->loses_code ? " (loses code)" : "");
    }
    for (const IrUnread *unread = unit->unread; unread < unit->unread + unit->unread_count; unread++)
        fprintf(out, "unread %s:%u-%u: %s  ; %s\n", unread->location.file, unread->location.line, unread->last_line,
                unread->name, unread->trials[0] ? unread->trials[0] : "");
}
