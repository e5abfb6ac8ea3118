/* Which function constructs, copies, moves or destroys a record. libclang hides the ones that the compiler declares. */
#include "analyzer/frontend/ast/source.h"
#include "analyzer/frontend/declarations/symbols.h"

#include <string.h>

static const IrFunctionKind function_kinds[] = {IR_CONSTRUCTOR, IR_COPY_CONSTRUCTOR, IR_MOVE_CONSTRUCTOR,
                                                IR_METHOD,      IR_METHOD,           IR_DESTRUCTOR};

Special special_kind(CXCursor method) {
    if (method.kind == CXCursor_Destructor)
        return SPECIAL_DESTROY;
    if (method.kind == CXCursor_Constructor)
        return clang_CXXConstructor_isCopyConstructor(method)      ? SPECIAL_COPY
               : clang_CXXConstructor_isMoveConstructor(method)    ? SPECIAL_MOVE
               : clang_CXXConstructor_isDefaultConstructor(method) ? SPECIAL_DEFAULT
                                                                   : SPECIAL_NONE;
    if (method.kind != CXCursor_CXXMethod)
        return SPECIAL_NONE;
    return clang_CXXMethod_isCopyAssignmentOperator(method)   ? SPECIAL_COPY_ASSIGN
           : clang_CXXMethod_isMoveAssignmentOperator(method) ? SPECIAL_MOVE_ASSIGN
                                                              : SPECIAL_NONE;
}

static CXCursor find_special(const GArray *members, Special special) {
    for (guint i = 0; i < members->len; i++)
        if (special_kind(CURSOR_AT(members, i)) == special)
            return CURSOR_AT(members, i);
    return clang_getNullCursor();
}

static uint32_t offset_of(CXSourceLocation location) {
    unsigned offset;
    clang_getFileLocation(location, NULL, NULL, NULL, &offset);
    return offset;
}

/* The field's other children are array bounds, template arguments and its width. */
CXCursor field_initializer(Translation *t, CXCursor field) {
    g_autoptr(GArray) children = cursor_children(field);
    CXCursor last = children->len ? CURSOR_AT(children, children->len - 1) : clang_getNullCursor();
    if (!clang_isExpression(last.kind) || clang_Cursor_isBitField(field) ||
        offset_of(clang_getRangeEnd(clang_getCursorExtent(last))) < offset_of(clang_getCursorLocation(field)))
        return clang_getNullCursor();
    const IrType *type = type_of(t, clang_getCursorType(field));
    return !type_is_aggregate(type) || type_is_aggregate(type_of(t, clang_getCursorType(last))) ? last
                                                                                                : clang_getNullCursor();
}

static const char *member_name(const char *class_name, Special special) {
    const char *last_scope = strrchr(class_name, ':');
    if (special == SPECIAL_COPY_ASSIGN || special == SPECIAL_MOVE_ASSIGN)
        return "operator=";
    return intern_format("%s%s", special == SPECIAL_DESTROY ? "~" : "", last_scope ? last_scope + 1 : class_name);
}

static const IrType *source_type(Translation *t, const IrType *type, Special special) {
    if (special == SPECIAL_DEFAULT || special == SPECIAL_DESTROY)
        return NULL;
    return type_reference_to(t, type, special == SPECIAL_MOVE || special == SPECIAL_MOVE_ASSIGN);
}

static const IrType *result_type(Translation *t, const IrType *type, Special special) {
    return function_kinds[special] == IR_METHOD ? type_reference_to(t, type, false) : type_builtin(t, "void");
}

static bool may_need_destructor(CXType type);

static enum CXVisitorResult stop_at_destructor(CXCursor field, CXClientData found) {
    *(bool *)found = may_need_destructor(clang_getCursorType(field));
    return *(bool *)found ? CXVisit_Break : CXVisit_Continue;
}

/* Spares the engine the destructors of iterators, durations and the like. */
static bool may_need_destructor(CXType type) {
    type = clang_getCanonicalType(type);
    if (type.kind != CXType_Record || clang_isPODType(type))
        return type.kind == CXType_ConstantArray && may_need_destructor(clang_getArrayElementType(type));
    CXCursor declaration = clang_getTypeDeclaration(type), pattern = clang_getSpecializedCursorTemplate(declaration);
    CXCursor places[] = {declaration, clang_Cursor_isNull(pattern) ? declaration : clang_getCursorDefinition(pattern)};
    bool found = false;
    for (size_t i = 0; i < G_N_ELEMENTS(places); i++)
        if (clang_Cursor_isNull(places[i]) || cursor_has_child(places[i], CXCursor_Destructor) ||
            cursor_has_child(places[i], CXCursor_CXXBaseSpecifier))
            return true;
    clang_Type_visitFields(type, stop_at_destructor, &found);
    return found;
}

static Function *library_member(Translation *t, const Record *record, Special special) {
    const IrType *type = record->type;
    CXType clang_type = clang_getCursorType(record->declaration);
    if (clang_isPODType(clang_type) || (special == SPECIAL_DESTROY && !may_need_destructor(clang_type)))
        return NULL;
    return function_of_library(t, type, member_name(type->template_name, special), function_kinds[special],
                               result_type(t, type, special), (const IrType *[]){source_type(t, type, special), NULL});
}

static Function *made_up_member(Translation *t, const Record *record, Special special) {
    const IrType *type = record->type;
    const char *class_name = cursor_qualified_name(record->declaration), *name = member_name(class_name, special);
    const char *class_usr = intern_clang(clang_getCursorUSR(record->declaration));
    if (clang_getCursorLinkage(record->declaration) != CXLinkage_External)
        class_usr = intern_format("%s@%s@%u", class_usr, t->unit->file, g_hash_table_size(t->usrs));
    /* A destructor gets the USR that clang would give it, since another file may define it. */
    const char *usr = special == SPECIAL_DESTROY ? intern_format("%s@F@%s#", class_usr, name)
                                                 : intern_format("%s@special%d", class_usr, special);
    Function *function =
        function_made_up(t, usr, intern_format("%s::%s", class_name, name), result_type(t, type, special),
                         (const IrType *[]){type_pointer_to(t, type), source_type(t, type, special), NULL});
    function->special = special;
    function->has_this = function->ir->is_public = function->ir->is_inline = true;
    function->ir->kind = function_kinds[special];
    function->ir->owner = type;
    function->ir->location = location_of_name(t, record->declaration);
    function->ir->locals[0].name = g_intern_static_string("this");
    return function;
}

static bool is_trivial(Translation *t, const Record *record, Special special) {
    if (record->is_polymorphic)
        return false;
    for (uint32_t i = 0; i < record->type->field_count; i++) {
        CXCursor field = CURSOR_AT(record->field_declarations, i);
        if (special == SPECIAL_DEFAULT && !record->type->is_library && !clang_Cursor_isNull(field) &&
            !clang_Cursor_isNull(field_initializer(t, field)))
            return false;
        if (!record->type->is_union && special_member(t, type_innermost_element(record->type->fields[i].type), special))
            return false;
    }
    return true;
}

static bool suppresses_moves(const Record *record) {
    const Special others[] = {SPECIAL_COPY, SPECIAL_COPY_ASSIGN, SPECIAL_DESTROY};
    for (size_t i = 0; i < G_N_ELEMENTS(others); i++)
        if (!clang_Cursor_isNull(find_special(record->members, others[i])))
            return true;
    return false;
}

static Function *choose_member(Translation *t, const Record *record, Special special) {
    if (record->is_sealed)
        return library_member(t, record, special);
    CXCursor declared = find_special(record->members, special);
    if (clang_Cursor_isNull(declared) && suppresses_moves(record) &&
        (special == SPECIAL_MOVE || special == SPECIAL_MOVE_ASSIGN))
        return special_member(t, record->type, special == SPECIAL_MOVE ? SPECIAL_COPY : SPECIAL_COPY_ASSIGN);
    if (!clang_Cursor_isNull(declared) && clang_CXXMethod_isDeleted(declared))
        return NULL;
    if (!clang_Cursor_isNull(declared) && !clang_CXXMethod_isDefaulted(declared)) {
        g_autoptr(GArray) methods = record_methods(t, record);
        CXCursor method = find_special(methods, special);
        return clang_Cursor_isNull(method) ? made_up_member(t, record, special) : function_of(t, method);
    }
    if (is_trivial(t, record, special))
        return NULL;
    Function *function = made_up_member(t, record, special);
    function->ir->is_implicit = true;
    function_queue(t, function, BODY_MEMBERWISE);
    return function;
}

static void list_overridden_destructors(Translation *t, const IrType *type, IrFunction *destructor) {
    g_autoptr(GPtrArray) usrs = g_ptr_array_new();
    for (uint32_t i = 0; i < type->field_count; i++) {
        const Record *base = type->fields[i].name ? NULL : record_of(t, type->fields[i].type);
        const Function *overridden =
            base && base->is_polymorphic ? special_member(t, base->type, SPECIAL_DESTROY) : NULL;
        if (!overridden)
            continue;
        g_ptr_array_add(usrs, (void *)overridden->ir->usr);
        for (uint32_t j = 0; j < overridden->ir->override_count; j++)
            g_ptr_array_add(usrs, (void *)overridden->ir->overrides[j]);
    }
    destructor->overrides = ir_duplicate(t->unit, usrs->pdata, usrs->len, sizeof(char *));
    destructor->override_count = usrs->len;
}

Function *special_member(Translation *t, const IrType *type, Special special) {
    Record *record = t->is_cxx ? record_of(t, type) : NULL;
    if (record && !record->has_special[special]) {
        record->has_special[special] = true;
        record->specials[special] = choose_member(t, record, special);
        if (special == SPECIAL_DESTROY && record->specials[special])
            list_overridden_destructors(t, type, record->specials[special]->ir);
    }
    return record ? record->specials[special] : NULL;
}

static void add_method(GPtrArray *list, const Function *function) {
    if (function && !g_ptr_array_find(list, function->ir, NULL))
        g_ptr_array_add(list, function->ir);
}

static bool has_default_constructor(const Record *record) {
    bool declares_constructor = false;
    for (guint i = 0; i < record->members->len; i++)
        declares_constructor |= CURSOR_AT(record->members, i).kind == CXCursor_Constructor;
    return !record->is_closure &&
           (!declares_constructor || !clang_Cursor_isNull(find_special(record->members, SPECIAL_DEFAULT)));
}

void record_list_methods(Translation *t, Record *record) {
    if (cursor_is_library(record->declaration))
        return;
    g_autoptr(GPtrArray) list = g_ptr_array_new();
    for (Special special = has_default_constructor(record) ? SPECIAL_DEFAULT : SPECIAL_COPY; special < SPECIAL_COUNT;
         special++)
        if (!record->is_closure || function_kinds[special] != IR_METHOD)
            add_method(list, special_member(t, record->type, special));
    g_autoptr(GArray) methods = record_methods(t, record);
    for (guint i = 0; i < methods->len; i++) {
        CXCursor method = CURSOR_AT(methods, i);
        if (special_kind(method) == SPECIAL_NONE && !clang_CXXMethod_isDeleted(method) &&
            (method.kind == CXCursor_Constructor || clang_CXXMethod_isVirtual(method) ||
             strcmp(cursor_name(method), "operator()") == 0))
            add_method(list, function_of(t, method));
    }
    record->type->methods = ir_duplicate(t->unit, list->pdata, list->len, sizeof(IrFunction *));
    record->type->method_count = list->len;
}
