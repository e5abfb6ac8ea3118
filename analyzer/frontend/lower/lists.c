/* Initialiser lists. libclang shows them as written, so omitted braces, designators and defaults are worked out here.
 */
#include "analyzer/frontend/lower/lower.h"

/* A longer list of numbers is a table, whose contents no rule needs. */
enum { MAX_NUMBERS = 64 };

typedef struct {
    Node **next;
    Node **end;
} Items;

static bool is_designated(Lowering *l, Node *item) {
    return item->kind == CXCursor_UnexposedExpr && item->count >= 2 && type_at(l, item)->kind == IR_TYPE_VOID;
}

static bool takes_list_by_parts(Lowering *l, const IrType *type) {
    const Record *record = record_of(l->t, type);
    if (!record)
        return type->kind == IR_TYPE_ARRAY;
    for (guint i = 0; i < record->members->len; i++) {
        CXCursor member = CURSOR_AT(record->members, i);
        if (member.kind == CXCursor_Constructor && !clang_CXXMethod_isDefaulted(member) &&
            !clang_CXXMethod_isDeleted(member))
            return false;
    }
    return !record->is_sealed && !type_is_initializer_list(type);
}

static void fill(Lowering *l, Items *items, IrOperand address, const IrType *type, bool has_braces);

static void fill_part(Lowering *l, Items *items, IrOperand address, const IrType *type) {
    Node *item = *items->next;
    int64_t offset;
    bool is_whole = item->kind == CXCursor_InitListExpr || type_find_part(type_at(l, item), type, &offset) ||
                    (type->kind == IR_TYPE_ARRAY && type_is_arithmetic(type->element) &&
                     node_unwrap(item)->kind == CXCursor_StringLiteral);
    if (!is_whole && takes_list_by_parts(l, type)) {
        Node **first = items->next;
        fill(l, items, address, type, false);
        items->next += items->next == first;
        return;
    }
    items->next++;
    locate(l, item);
    lower_into(l, item, address, type);
}

/* Follows `.a.b[2] =` from its first designator. */
static void fill_designated(Lowering *l, Node *item, IrOperand address, const IrType *type) {
    Result part = object_result(address, type);
    for (uint32_t i = 0; i + 1 < item->count; i++) {
        Node *designator = item->children[i];
        int64_t index;
        if (designator->kind == CXCursor_MemberRef)
            part = field_slot(l, part, node_target(designator));
        else if (part.type->kind == IR_TYPE_ARRAY && cursor_integer(designator->cursor, &index))
            part = object_result(emit_offset(l, part.operand, index * part.type->element->size), part.type->element);
    }
    lower_into(l, node_last(item), part.operand, part.type);
}

static void fill_array(Lowering *l, Items *items, IrOperand address, const IrType *type, bool has_braces) {
    const IrType *element = type->element;
    int64_t length = type->size && element->size ? type->size / element->size : items->end - items->next, index = 0;
    for (; items->next < items->end; index++) {
        bool designates = is_designated(l, *items->next);
        if (designates && has_braces) {
            cursor_integer((*items->next)->children[0]->cursor, &index);
            fill_designated(l, *items->next++, address, type);
        } else if (designates || index >= length) {
            break;
        } else {
            fill_part(l, items, emit_offset(l, address, index * element->size), element);
        }
    }
    if (index < length && special_member(l->t, type_innermost_element(element), SPECIAL_DEFAULT))
        apply_special_to_elements(l, SPECIAL_DEFAULT, emit_offset(l, address, index * element->size), NO_OPERAND,
                                  element, integer_operand(length - index));
}

static bool uses_this(Node *node, G_GNUC_UNUSED const void *context) {
    return node->kind == CXCursor_CXXThisExpr || (node->kind == CXCursor_MemberRefExpr && node->count == 0);
}

static void fill_by_default(Lowering *l, const Record *record, uint32_t index, IrOperand address) {
    const IrField *field = &record->type->fields[index];
    CXCursor declaration = CURSOR_AT(record->field_declarations, index);
    Node *initializer = field->name && l->t->is_cxx ? node_build(l->nodes, field_initializer(l->t, declaration)) : NULL;
    if (!initializer && !special_member(l->t, type_innermost_element(field->type), SPECIAL_DEFAULT))
        return;
    address = emit_field(l, address, 0, record->type, field);
    l->borrowing++;
    if (!initializer)
        apply_special(l, SPECIAL_DEFAULT, address, NO_OPERAND, field->type);
    else if (node_find(initializer, uses_this, NULL, true))
        emit_store(l, address, UNKNOWN_OPERAND, field->type);
    else
        lower_into(l, initializer, address, field->type);
    l->borrowing--;
}

static void fill_record(Lowering *l, Items *items, IrOperand address, const Record *record, bool has_braces) {
    const IrType *type = record->type;
    g_autofree bool *is_set = g_new0(bool, type->field_count + 1);
    for (uint32_t index = 0; items->next < items->end; index++) {
        bool designates = is_designated(l, *items->next);
        if (designates && has_braces) {
            const IrField *field = record_field(record, node_target((*items->next)->children[0]));
            index = field ? field - type->fields : type->field_count;
            fill_designated(l, *items->next++, address, type);
        } else if (designates || index >= (record->type->is_union ? MIN(type->field_count, 1) : type->field_count)) {
            break;
        } else {
            fill_part(l, items, emit_field(l, address, 0, type, &type->fields[index]), type->fields[index].type);
        }
        is_set[index] = true;
    }
    for (uint32_t i = 0; i < type->field_count && !record->type->is_union; i++)
        if (!is_set[i])
            fill_by_default(l, record, i, address);
}

static void fill(Lowering *l, Items *items, IrOperand address, const IrType *type, bool has_braces) {
    if (type->kind == IR_TYPE_ARRAY)
        fill_array(l, items, address, type, has_braces);
    else
        fill_record(l, items, address, record_of(l->t, type), has_braces);
}

static bool is_table(Node *list, const IrType *type) {
    const IrType *element = type_innermost_element(type);
    return type_is_arithmetic(element) && list->count > 1 && type->size > MAX_NUMBERS * element->size &&
           !node_find(list, node_has_kind, &(enum CXCursorKind){CXCursor_CallExpr}, false);
}

void lower_list(Lowering *l, Node *list, IrOperand address, const IrType *type) {
    locate(l, list);
    bool is_opaque = is_table(list, type);
    if (list->count == 1 && type->kind == IR_TYPE_RECORD && type_at(l, list->children[0]) == type) {
        lower_into(l, list->children[0], address, type);
    } else if (!is_opaque && takes_list_by_parts(l, type)) {
        emit(l, (IrInstruction){.opcode = IR_ZERO, .a = address, .type = type});
        fill(l, &(Items){list->children, list->children + list->count}, address, type, true);
    } else if (is_opaque || !construct_from(l, list->children, list->count, address, type)) {
        emit_store(l, address, UNKNOWN_OPERAND, type);
    }
}
