#include "analyzer/frontend/declarations/types.h"

#include <string.h>

enum { POINTER_SIZE = 8 };

static const struct {
    const char *name;
    IrTypeKind kind;
    int size;
    bool is_signed;
} builtins[] = {
    {"void", IR_TYPE_VOID, 0, false},
    {"bool", IR_TYPE_BOOL, 1, false},
    {"char", IR_TYPE_INTEGER, 1, (char)-1 < 0},
    {"signed char", IR_TYPE_INTEGER, 1, true},
    {"unsigned char", IR_TYPE_INTEGER, 1, false},
    {"short", IR_TYPE_INTEGER, 2, true},
    {"unsigned short", IR_TYPE_INTEGER, 2, false},
    {"int", IR_TYPE_INTEGER, 4, true},
    {"unsigned int", IR_TYPE_INTEGER, 4, false},
    {"long", IR_TYPE_INTEGER, 8, true},
    {"unsigned long", IR_TYPE_INTEGER, 8, false},
    {"long long", IR_TYPE_INTEGER, 8, true},
    {"unsigned long long", IR_TYPE_INTEGER, 8, false},
    {"float", IR_TYPE_FLOAT, 4, true},
    {"double", IR_TYPE_FLOAT, 8, true},
};

static IrType *add_type(Translation *t, IrType description) {
    IrType *type = ir_duplicate(t->unit, &description, 1, sizeof description);
    g_ptr_array_add(t->types, type);
    return type;
}

/* Two local classes may have one name, so a namesake serves only if it is built on the same type. */
static const IrType *named_type(Translation *t, IrType description) {
    const IrType *known = g_hash_table_lookup(t->types_by_name, description.name);
    if (known && known->kind == description.kind && known->element == description.element &&
        known->size == description.size)
        return known;
    IrType *type = add_type(t, description);
    g_hash_table_insert(t->types_by_name, (void *)type->name, type);
    return type;
}

const IrType *type_builtin(Translation *t, const char *name) {
    for (size_t i = 0; i < G_N_ELEMENTS(builtins); i++)
        if (strcmp(builtins[i].name, name) == 0)
            return named_type(t, (IrType){.kind = builtins[i].kind,
                                          .name = g_intern_static_string(builtins[i].name),
                                          .size = builtins[i].size,
                                          .is_signed = builtins[i].is_signed});
    return NULL;
}

const IrType *type_unknown(Translation *t, const char *name, int64_t size) {
    return named_type(t, (IrType){.kind = IR_TYPE_UNKNOWN, .name = g_intern_string(name), .size = size});
}

static const IrType *indirect_type(Translation *t, IrTypeKind kind, const IrType *element, const char *sign) {
    const char *name = intern_format("%s%s%s", element->name, g_str_has_suffix(element->name, "*") ? "" : " ", sign);
    return named_type(t, (IrType){.kind = kind, .name = name, .size = POINTER_SIZE, .element = element});
}

const IrType *type_pointer_to(Translation *t, const IrType *element) {
    return indirect_type(t, IR_TYPE_POINTER, element, "*");
}

const IrType *type_reference_to(Translation *t, const IrType *element, bool is_rvalue) {
    return indirect_type(t, IR_TYPE_REFERENCE, element, is_rvalue ? "&&" : "&");
}

const IrType *type_decayed(Translation *t, const IrType *type) {
    if (type->kind != IR_TYPE_ARRAY)
        return type->kind == IR_TYPE_FUNCTION ? type_pointer_to(t, type) : type;
    if (!type->element_is_const || type->element->element)
        return type_pointer_to(t, type->element);
    return named_type(t, (IrType){.kind = IR_TYPE_POINTER,
                                  .name = intern_format("const %s *", type->element->name),
                                  .size = POINTER_SIZE,
                                  .element = type->element,
                                  .element_is_const = true});
}

const IrType *type_as_passed(Translation *t, const IrType *type) {
    return type->kind == IR_TYPE_RECORD ? type_reference_to(t, type, false) : type_decayed(t, type);
}

static bool is_signed_integer(CXType type) {
    if (type.kind == CXType_Enum)
        type = clang_getCanonicalType(clang_getEnumDeclIntegerType(clang_getTypeDeclaration(type)));
    return type.kind >= CXType_Char_S && type.kind <= CXType_Int128;
}

static IrTypeKind kind_of(CXType type) {
    switch (type.kind) {
    case CXType_Void: return IR_TYPE_VOID;
    case CXType_Bool: return IR_TYPE_BOOL;
    case CXType_Enum: return IR_TYPE_INTEGER;
    case CXType_Float:
    case CXType_Double:
    case CXType_LongDouble:
    case CXType_Float128:
    case CXType_Float16:
    case CXType_Half:
    case CXType_BFloat16: return IR_TYPE_FLOAT;
    case CXType_NullPtr:
    case CXType_MemberPointer:
    case CXType_Pointer: return IR_TYPE_POINTER;
    case CXType_LValueReference:
    case CXType_RValueReference: return IR_TYPE_REFERENCE;
    case CXType_ConstantArray:
    case CXType_IncompleteArray:
    case CXType_VariableArray: return IR_TYPE_ARRAY;
    case CXType_Record: return IR_TYPE_RECORD;
    case CXType_FunctionProto:
    case CXType_FunctionNoProto: return IR_TYPE_FUNCTION;
    default: return type.kind >= CXType_Char_U && type.kind <= CXType_Int128 ? IR_TYPE_INTEGER : IR_TYPE_UNKNOWN;
    }
}

/* C spells the keyword, and C++ does not. */
static const char *name_of(const Translation *t, CXType type) {
    const char *name = intern_clang(clang_getTypeSpelling(type));
    if (t->is_cxx)
        return name;
    g_autoptr(GString) plain = g_string_new(name);
    g_string_replace(plain, "struct ", "", 1);
    g_string_replace(plain, "_Bool", "bool", 1);
    return g_intern_string(plain->str);
}

static IrType describe(Translation *t, CXType type) {
    IrType description = {.kind = kind_of(type), .name = name_of(t, type)};
    if (type_is_arithmetic(&description) || type.kind == CXType_Complex || type.kind == CXType_Vector ||
        type.kind == CXType_ExtVector)
        description.size = MAX(clang_Type_getSizeOf(type), 0);
    description.is_signed = description.kind == IR_TYPE_FLOAT || is_signed_integer(type);
    if (description.kind == IR_TYPE_ARRAY) {
        description.element = type_of(t, clang_getArrayElementType(type));
        description.size = MAX(clang_getArraySize(type), 0) * description.element->size;
    } else if (description.kind == IR_TYPE_POINTER || description.kind == IR_TYPE_REFERENCE) {
        CXType element = clang_getPointeeType(type);
        description.element = type.kind == CXType_NullPtr ? type_builtin(t, "void") : type_of(t, element);
        description.element_is_const = clang_isConstQualifiedType(element);
        description.size = POINTER_SIZE;
    }
    return description;
}

const IrType *type_of(Translation *t, CXType type) {
    if (type.kind == CXType_Invalid)
        return type_unknown(t, "?", 0);
    type = clang_getCanonicalType(type);
    if (type.kind == CXType_Atomic)
        return type_of(t, clang_Type_getValueType(type));
    bool is_const_array = kind_of(type) == IR_TYPE_ARRAY && clang_isConstQualifiedType(type);
    CXType plain = is_const_array ? type : clang_getUnqualifiedType(type);
    void *identity = plain.data[0]; /* what clang_equalTypes compares */
    const IrType *known = g_hash_table_lookup(t->types_by_identity, identity);
    if (known)
        return known;
    IrType description = describe(t, plain);
    description.element_is_const |= is_const_array;
    if (description.kind != IR_TYPE_RECORD) {
        known = named_type(t, description);
        g_hash_table_insert(t->types_by_identity, identity, (void *)known);
        return known;
    }
    IrType *record = add_type(t, description);
    g_hash_table_insert(t->types_by_identity, identity, record);
    record_describe(t, record, plain);
    return record;
}

const IrType *type_innermost_element(const IrType *type) {
    while (type->kind == IR_TYPE_ARRAY)
        type = type->element;
    return type;
}

bool type_is_aggregate(const IrType *type) {
    return type->kind == IR_TYPE_RECORD || type->kind == IR_TYPE_ARRAY;
}

bool type_is_arithmetic(const IrType *type) {
    return type->kind == IR_TYPE_BOOL || type->kind == IR_TYPE_INTEGER || type->kind == IR_TYPE_FLOAT;
}

bool type_is_rvalue_reference(const IrType *type) {
    return type->kind == IR_TYPE_REFERENCE && g_str_has_suffix(type->name, "&&");
}

bool type_is_initializer_list(const IrType *type) {
    return type->field_count == 2 && g_strcmp0(type->template_name, "std::initializer_list") == 0;
}

bool type_is_dim3(const IrType *type) {
    return type->field_count == 3 && strcmp(type->name, "dim3") == 0;
}

bool type_find_part(const IrType *whole, const IrType *part, int64_t *offset) {
    *offset = 0;
    if (whole == part)
        return true;
    for (uint32_t i = 0; i < whole->field_count; i++) {
        const IrField *field = &whole->fields[i];
        if ((!field->name || !*field->name) && type_find_part(field->type, part, offset)) {
            *offset += field->offset;
            return true;
        }
    }
    return false;
}
