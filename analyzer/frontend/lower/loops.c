/* Loops. libclang leaves a for loop's missing clauses out without a trace, and shows a range-for as it was written. */
#include "analyzer/frontend/lower/lower.h"

enum { INITIALIZATION, CONDITION, STEP, CLAUSES };

static void lower_body(Lowering *l, Node *body, struct Jump on_break, struct Jump on_continue) {
    struct Jump outer_break = l->on_break, outer_continue = l->on_continue;
    l->on_break = on_break;
    l->on_continue = on_continue;
    lower_substatement(l, body);
    l->on_break = outer_break;
    l->on_continue = outer_continue;
}

/* `variable` is declared by the condition. All but `body` may be NULL. */
static void lower_loop(Lowering *l, Node *variable, Node *condition, Node *step, Node *body) {
    int32_t test = new_block(l), enter = new_block(l), next = new_block(l), after = new_block(l);
    guint cleanup_count = l->cleanups->len;
    continue_in(l, test);
    if (variable)
        lower_declaration(l, variable);
    bool must_clean_up = l->cleanups->len > cleanup_count;
    int32_t leave = must_clean_up ? new_block(l) : after;
    if (condition)
        lower_full_condition(l, condition, enter, leave);
    else
        emit_jump(l, enter);
    if (must_clean_up) {
        l->current = leave;
        cleanups_run(l, cleanup_count);
        emit_jump(l, after);
    }
    l->current = enter;
    lower_body(l, body, (struct Jump){after, cleanup_count}, (struct Jump){next, l->cleanups->len});
    continue_in(l, next);
    if (step)
        lower_statement(l, step);
    cleanups_pop(l, cleanup_count);
    emit_jump(l, test);
    l->current = after;
}

void lower_while(Lowering *l, Node *node) {
    lower_loop(l, node->count > 2 ? node->children[0] : NULL, node->children[node->count - 2], NULL, node_last(node));
}

void lower_do(Lowering *l, Node *node) {
    int32_t enter = new_block(l), test = new_block(l), after = new_block(l);
    continue_in(l, enter);
    lower_body(l, node->children[0], (struct Jump){after, l->cleanups->len}, (struct Jump){test, l->cleanups->len});
    continue_in(l, test);
    lower_full_condition(l, node_last(node), enter, after);
    l->current = after;
}

/* Returns how many clauses are written, or -1 if the text is not a loop's. */
static int scan_clauses(Lowering *l, Node *node, bool *is_written) {
    Lexer s = source_spelling(l->t, node->cursor);
    int count = 0;
    if (!lexer_accept(&s, "for") || !lexer_accept(&s, "("))
        return -1;
    for (int clause = 0; clause < CLAUSES; clause++) {
        const char *end = clause == STEP ? ")" : ";";
        is_written[clause] = !lexer_is(&s, end);
        count += is_written[clause];
        while (s.kind != TOKEN_END && !lexer_accept(&s, end))
            lexer_skip_group(&s);
    }
    return count;
}

/* For clauses that come from macros or did not parse. */
static void guess_clauses(Lowering *l, Node **parts, uint32_t count, bool *is_written) {
    uint32_t next = 0;
    is_written[INITIALIZATION] =
        count && (parts[0]->kind == CXCursor_DeclStmt || is_operator(parts[0], CXBinaryOperator_Assign));
    next += is_written[INITIALIZATION];
    is_written[CONDITION] = next < count && (count - next > 1 || type_at(l, parts[next])->kind == IR_TYPE_BOOL);
    next += is_written[CONDITION];
    is_written[STEP] = next < count;
}

void lower_for(Lowering *l, Node *node) {
    Node *parts[CLAUSES] = {0}, *clauses[CLAUSES] = {0}, *variable = NULL;
    uint32_t count = 0;
    for (uint32_t i = 0; i + 1 < node->count; i++) {
        if (clang_isDeclaration(node->children[i]->kind))
            variable = node->children[i];
        else if (count < CLAUSES)
            parts[count++] = node->children[i];
    }
    bool is_written[CLAUSES] = {true, true, true};
    if (count < CLAUSES && scan_clauses(l, node, is_written) != (int)count)
        guess_clauses(l, parts, count, is_written);
    for (uint32_t clause = 0, next = 0; clause < CLAUSES; clause++)
        clauses[clause] = is_written[clause] ? parts[next++] : NULL;
    if (clauses[INITIALIZATION])
        lower_statement(l, clauses[INITIALIZATION]);
    lower_loop(l, variable, clauses[CONDITION], clauses[STEP], node_last(node));
}

/* The elements of a range: `count` of them from `first` on, or else those that `at` gives for each index. */
typedef struct {
    IrOperand count;
    IrOperand first;
    const Function *at;
} Elements;

static const Function *library_method(Lowering *l, const IrType *owner, const char *name, const IrType *result,
                                      const IrType *parameter) {
    return function_of_library(l->t, owner, name, IR_METHOD, result, (const IrType *[]){parameter, NULL});
}

static bool elements_between_pointers(Lowering *l, Result range, const IrType *element, Elements *elements) {
    CXCursor begin = record_find_method(l->t, range.type, "begin", 0),
             end = record_find_method(l->t, range.type, "end", 0);
    if (clang_Cursor_isNull(begin) || clang_Cursor_isNull(end) || record_owning(l->t, begin) != range.type ||
        function_of(l->t, begin)->ir->result_type->kind != IR_TYPE_POINTER)
        return false;
    const IrType *size = builtin(l, "long");
    elements->first = emit_implicit_call(l, function_of(l->t, begin), &range.operand, 1, 0);
    IrOperand last = emit_implicit_call(l, function_of(l->t, end), &range.operand, 1, 0);
    IrOperand bytes = emit_binary(l, IR_SUBTRACT, last, elements->first, size);
    elements->count = emit_binary(l, IR_DIVIDE, bytes, integer_operand(MAX(element->size, 1)), size);
    return true;
}

static Elements elements_of(Lowering *l, Result range, const IrType *element) {
    static const char *const indexed[] = {"std::vector", "thrust::host_vector", NULL};
    const IrType *type = range.type, *size = builtin(l, "unsigned long");
    Elements elements = {UNKNOWN_OPERAND, range.operand, NULL};
    if (type->field_count == 1 && g_strcmp0(type->template_name, "std::array") == 0)
        type = type->fields[0].type;
    if (type->kind == IR_TYPE_ARRAY) {
        elements.count = type->size ? integer_operand(type->size / MAX(element->size, 1)) : UNKNOWN_OPERAND;
    } else if (type_is_initializer_list(type)) {
        elements.first = emit_load(l, range.operand, type->fields[0].type);
        elements.count = emit_load(l, emit_offset(l, range.operand, type->fields[1].offset), size);
    } else if (type->is_library && g_strv_contains(indexed, type->template_name) && type->argument_count &&
               type->arguments[0] == element) {
        elements.count = emit_implicit_call(l, library_method(l, type, "size", size, NULL), &range.operand, 1, 0);
        elements.at = library_method(l, type, "operator[]", type_reference_to(l->t, element, false), size);
    } else if (!elements_between_pointers(l, range, element, &elements)) {
        Function *next = function_made_up(l->t, intern_format("library:next#%s#%s", type->name, element->name),
                                          g_intern_static_string("std::next"), type_reference_to(l->t, element, false),
                                          (const IrType *[]){type_reference_to(l->t, type, false), size, NULL});
        next->ir->is_library = true;
        elements.at = next;
        Function *count =
            function_made_up(l->t, intern_format("library:size#%s", type->name), g_intern_static_string("std::size"),
                             size, (const IrType *[]){type_reference_to(l->t, type, true), NULL});
        count->ir->is_library = true;
        if (type->is_library)
            elements.count = emit_implicit_call(l, count, &range.operand, 1, 0);
    }
    return elements;
}

static bool is_hidden_iterator(Node *node, G_GNUC_UNUSED const void *context) {
    return node->kind == CXCursor_DeclRefExpr && g_str_has_prefix(cursor_name(node->cursor), "__begin");
}

void lower_range_for(Lowering *l, Node *node) {
    enum { PARTS = 3 };
    if (node->count < PARTS) {
        lower_unparsed(l, node);
        return;
    }
    Node *variable = node->children[0], *source = node->children[node->count - 2];
    for (uint32_t i = 0; i + 2 < node->count; i++) {
        if (clang_isDeclaration(node->children[i]->kind))
            variable = node->children[i];
        else
            lower_statement(l, node->children[i]);
    }
    Node *iterator = node_find(variable, is_hidden_iterator, NULL, false);
    Node *dereference = iterator ? node_user(iterator) : NULL;
    const IrType *element = dereference ? type_at(l, dereference) : type_unknown(l->t, "?", 0);
    Result range = object_result(with_words(l, lower_address(l, source), source), type_at(l, source));
    Elements elements = elements_of(l, range, element);

    guint cleanup_count = l->cleanups->len;
    CountedLoop loop = loop_begin(l, elements.count);
    IrOperand first = with_words(l, elements.first, source);
    IrOperand address = elements.at ? emit_implicit_call(l, elements.at, (IrOperand[]){first, loop.index}, 2, 0)
                                    : emit_element(l, first, loop.index, element->size);
    l->range_element = dereference;
    l->element = object_result(address, element);
    if (dereference)
        lower_declaration(l, variable);
    else
        declare_unknown(l, variable);
    lower_body(l, node_last(node), (struct Jump){loop.end, cleanup_count}, (struct Jump){loop.step, cleanup_count});
    cleanups_pop(l, cleanup_count);
    loop_end(l, &loop);
}
