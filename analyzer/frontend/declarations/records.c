/* A record's fields, base classes and methods. libclang shows no members for an instance of a class template: its
 * methods are those that the file instantiated, and the template tells which others it declares. */
#include "analyzer/frontend/ast/source.h"
#include "analyzer/frontend/declarations/types.h"

#include <string.h>

enum { BITS = 8, WORD_SIZE = 8, UNMEASURED_SIZE = 64 };

Record *record_of(const Translation *t, const IrType *type) {
    return type->kind == IR_TYPE_RECORD ? g_hash_table_lookup(t->records, type) : NULL;
}

void record_free(Record *record) {
    g_array_unref(record->field_declarations);
    g_array_unref(record->members);
    g_clear_pointer(&record->captures, g_array_unref);
    g_free(record);
}

const IrType *record_owning(Translation *t, CXCursor member) {
    return type_of(t, clang_getCursorType(clang_getCursorSemanticParent(member)));
}

static bool has_member_declarations(const GArray *children) {
    for (guint i = 0; i < children->len; i++)
        if (clang_isDeclaration(CURSOR_AT(children, i).kind) ||
            CURSOR_AT(children, i).kind == CXCursor_CXXBaseSpecifier)
            return true;
    return false;
}

static void find_members(Record *record) {
    record->members = cursor_children(record->declaration);
    CXCursor pattern = record->declaration;
    while (!has_member_declarations(record->members) &&
           !clang_Cursor_isNull(pattern = clang_getSpecializedCursorTemplate(pattern))) {
        CXCursor definition = clang_getCursorDefinition(pattern);
        g_array_unref(record->members);
        record->members = cursor_children(clang_Cursor_isNull(definition) ? pattern : definition);
        record->is_instance = true;
    }
}

static bool declares(const Record *record, enum CXCursorKind kind) {
    for (guint i = 0; i < record->members->len; i++)
        if (CURSOR_AT(record->members, i).kind == kind)
            return true;
    return false;
}

static bool is_in_namespace(CXCursor declaration) {
    for (; clang_isDeclaration(declaration.kind); declaration = clang_getCursorSemanticParent(declaration))
        if (declaration.kind == CXCursor_Namespace)
            return true;
    return false;
}

static void describe_template(Translation *t, Record *record, CXType clang_type) {
    IrType *type = record->type;
    int count = clang_Type_getNumTemplateArguments(clang_type);
    if (count > 0 || type->is_library)
        type->template_name = cursor_qualified_name(record->declaration);
    type->arguments = ir_allocate(t->unit, MAX(count, 0), sizeof *type->arguments);
    for (int i = 0; i < count; i++) {
        CXType argument = clang_Type_getTemplateArgumentAsType(clang_type, i);
        type->arguments[i] = argument.kind == CXType_Invalid ? NULL : type_of(t, argument);
    }
    type->argument_count = MAX(count, 0);
}

static enum CXVisitorResult collect(CXCursor cursor, CXClientData cursors) {
    g_array_append_val((GArray *)cursors, cursor);
    return CXVisit_Continue;
}

static void add_field(Record *record, GArray *fields, IrField field, CXCursor declaration) {
    g_array_append_val(fields, field);
    g_array_append_val(record->field_declarations, declaration);
}

static void add_base(Translation *t, Record *record, GArray *fields, CXType base, int64_t offset) {
    const Record *known = record_of(t, type_of(t, base));
    if (!known)
        return;
    record->is_polymorphic |= known->is_polymorphic;
    add_field(record, fields, (IrField){.type = known->type, .offset = offset}, clang_getNullCursor());
}

#if LIBCLANG_VERSION >= 21
static void add_bases(Translation *t, Record *record, GArray *fields, CXType clang_type) {
    g_autoptr(GArray) bases = g_array_new(false, false, sizeof(CXCursor));
    clang_visitCXXBaseClasses(clang_type, collect, bases);
    for (guint i = 0; i < bases->len; i++) {
        long long bits = clang_getOffsetOfBase(record->declaration, CURSOR_AT(bases, i));
        add_base(t, record, fields, clang_getCursorType(CURSOR_AT(bases, i)), bits < 0 ? -1 : bits / BITS);
    }
}
#else
static bool have_same_arguments(CXType base, CXType written, CXType derived) {
    int count = clang_Type_getNumTemplateArguments(written);
    for (int i = 0; i < count; i++) {
        CXType argument = clang_Type_getTemplateArgumentAsType(base, i);
        bool is_found = argument.kind == CXType_Invalid || clang_equalTypes(argument, derived) ||
                        clang_equalTypes(argument, clang_Type_getTemplateArgumentAsType(written, i));
        for (int j = 0; j < clang_Type_getNumTemplateArguments(derived); j++)
            is_found |= clang_equalTypes(argument, clang_Type_getTemplateArgumentAsType(derived, j)) != 0;
        if (!is_found)
            return false;
    }
    return count > 0;
}

/* A base such as Base<T> is the one instance of Base whose arguments come from the derived class. */
static CXType instantiated_base(const Translation *t, CXType written, CXType derived) {
    CXCursor pattern = clang_getCanonicalCursor(clang_getTypeDeclaration(written));
    CXType found = written;
    int count = 0;
    GHashTableIter instances;
    g_hash_table_iter_init(&instances, t->instantiated);
    for (void *key; g_hash_table_iter_next(&instances, &key, NULL);) {
        CXCursor instance = *(CXCursor *)key;
        CXType type = clang_getCanonicalType(clang_getCursorType(instance));
        if (clang_equalCursors(clang_getCanonicalCursor(clang_getSpecializedCursorTemplate(instance)), pattern) &&
            !clang_equalTypes(type, derived) && have_same_arguments(type, written, derived) && ++count == 1)
            found = type;
    }
    return count == 1 ? found : written;
}

static void add_bases(Translation *t, Record *record, GArray *fields, CXType clang_type) {
    for (guint i = 0; i < record->members->len; i++) {
        if (CURSOR_AT(record->members, i).kind != CXCursor_CXXBaseSpecifier)
            continue;
        CXType base = clang_getCanonicalType(clang_getCursorType(CURSOR_AT(record->members, i)));
        add_base(t, record, fields, base.kind == CXType_Record ? base : instantiated_base(t, base, clang_type), -1);
    }
}
#endif

static void add_data_members(Translation *t, Record *record, GArray *fields, CXType clang_type) {
    g_autoptr(GArray) members = g_array_new(false, false, sizeof(CXCursor));
    clang_Type_visitFields(clang_type, collect, members);
    /* That visits nothing in a class with an error. */
    for (guint i = 0; i < record->members->len && record->is_estimated && !record->is_instance; i++)
        if (CURSOR_AT(record->members, i).kind == CXCursor_FieldDecl)
            g_array_append_val(members, CURSOR_AT(record->members, i));
    for (guint i = 0; i < members->len; i++) {
        CXCursor member = CURSOR_AT(members, i);
        const IrType *type = clang_isInvalidDeclaration(member) ? type_unknown(t, "?", WORD_SIZE)
                             : clang_Cursor_isBitField(member)  ? type_unknown(t, "bit-field", 1)
                                                                : type_of(t, clang_getCursorType(member));
        const char *name = cursor_name(member);
        long long bits = record->is_estimated ? -1 : clang_Cursor_getOffsetOfField(member);
        add_field(record, fields,
                  (IrField){strchr(name, '(') ? g_intern_static_string("") : name, type, bits < 0 ? -1 : bits / BITS,
                            clang_getCXXAccessSpecifier(member) == CX_CXXPrivate},
                  member);
    }
}

/* Places what libclang gave no offset, one after the other. Returns the end of the last. */
static int64_t place_remaining(const Translation *t, const Record *record, GArray *fields) {
    const IrField *first = (const IrField *)fields->data;
    bool shares_table = fields->len && !first->name && record_of(t, first->type)->is_polymorphic;
    int64_t end = record->is_polymorphic && !shares_table ? WORD_SIZE : 0;
    for (guint i = 0; i < fields->len; i++) {
        IrField *field = &g_array_index(fields, IrField, i);
        int64_t size = field->type->size || !field->name ? field->type->size : UNMEASURED_SIZE,
                alignment = CLAMP(size & -size, 1, WORD_SIZE);
        bool is_empty_base = !field->name && size <= 1 && field->type->field_count == 0;
        if (field->offset < 0)
            field->offset = record->type->is_union || is_empty_base ? 0 : (end + alignment - 1) / alignment * alignment;
        end = MAX(end, field->offset + (is_empty_base ? 0 : size));
    }
    return end;
}

static void describe_fields(Translation *t, Record *record, CXType clang_type) {
    g_autoptr(GArray) fields = g_array_new(false, false, sizeof(IrField));
    for (guint i = 0; i < record->members->len; i++)
        record->is_polymorphic |= clang_CXXMethod_isVirtual(CURSOR_AT(record->members, i)) != 0;
    if (t->is_cxx && !record->type->is_library)
        add_bases(t, record, fields, clang_type);
    add_data_members(t, record, fields, clang_type);
    int64_t end = place_remaining(t, record, fields);
    if (record->is_estimated)
        record->type->size = (end + WORD_SIZE - 1) / WORD_SIZE * WORD_SIZE;
    record->type->fields = ir_duplicate(t->unit, fields->data, fields->len, sizeof(IrField));
    record->type->field_count = fields->len;
}

void record_describe(Translation *t, IrType *type, CXType clang_type) {
    static const char *const open_library_types[] = {"std::pair", "std::array", "std::initializer_list", NULL};
    CXCursor declaration = clang_getTypeDeclaration(clang_type), definition = clang_getCursorDefinition(declaration);
    bool is_complete = !clang_Cursor_isNull(definition);
    Record *record = g_new(Record, 1);
    *record = (Record){.type = type,
                       .declaration = is_complete ? definition : declaration,
                       .field_declarations = g_array_new(false, false, sizeof(CXCursor)),

                       .is_closure = g_str_has_prefix(cursor_name(declaration), "(lambda"),
                       .is_estimated = is_complete && clang_isInvalidDeclaration(definition)};
    g_hash_table_insert(t->records, type, record);
    type->size = record->is_estimated ? 0 : MAX(clang_Type_getSizeOf(clang_type), 0);
    type->is_union = declaration.kind == CXCursor_UnionDecl;
    bool is_from_library = cursor_is_library(record->declaration);
    if (is_complete && !is_from_library)
        type->location = location_of_name(t, definition);
    if (is_from_library && is_in_namespace(declaration)) {
        record->members = g_array_new(false, false, sizeof(CXCursor));
        type->is_library = true;
    } else {
        find_members(record);
        type->is_library = is_from_library && declares(record, CXCursor_Destructor);
    }
    describe_template(t, record, clang_type);
    record->is_sealed = type->is_library && !g_strv_contains(open_library_types, type->template_name);
    if (is_complete && !record->is_sealed)
        describe_fields(t, record, clang_type);
}

GArray *record_methods(const Translation *t, const Record *record) {
    GArray *methods = g_array_new(false, false, sizeof(CXCursor));
    for (guint i = 0; i < record->members->len && !record->is_instance; i++)
        if (cursor_is_function(CURSOR_AT(record->members, i)))
            g_array_append_val(methods, CURSOR_AT(record->members, i));
    const GArray *instantiated = declaration_lookup(t->instantiated, record->declaration);
    if (instantiated)
        g_array_append_vals(methods, instantiated->data, instantiated->len);
    return methods;
}

CXCursor record_find_method(const Translation *t, const IrType *type, const char *name, int parameter_count) {
    const Record *record = record_of(t, type);
    if (!record)
        return clang_getNullCursor();
    g_autoptr(GArray) methods = record_methods(t, record);
    for (guint i = 0; i < methods->len; i++)
        if (strcmp(cursor_name(CURSOR_AT(methods, i)), name) == 0 &&
            clang_Cursor_getNumArguments(CURSOR_AT(methods, i)) == parameter_count)
            return CURSOR_AT(methods, i);
    CXCursor found = clang_getNullCursor();
    for (uint32_t i = 0; i < type->field_count && clang_Cursor_isNull(found); i++)
        if (!type->fields[i].name)
            found = record_find_method(t, type->fields[i].type, name, parameter_count);
    return found;
}

const IrField *record_field(const Record *record, CXCursor field) {
    for (uint32_t i = 0; record && i < record->type->field_count; i++)
        if (clang_equalCursors(CURSOR_AT(record->field_declarations, i), field))
            return &record->type->fields[i];
    return NULL;
}
