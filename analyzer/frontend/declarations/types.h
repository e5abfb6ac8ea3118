/* Types, and what the lowering knows about a record beyond its IrType. */
#ifndef ANALYZER_FRONTEND_DECLARATIONS_TYPES_H
#define ANALYZER_FRONTEND_DECLARATIONS_TYPES_H

#include "analyzer/frontend/ast/translation.h"

typedef enum {
    SPECIAL_DEFAULT,
    SPECIAL_COPY,
    SPECIAL_MOVE,
    SPECIAL_COPY_ASSIGN,
    SPECIAL_MOVE_ASSIGN,
    SPECIAL_DESTROY,
    SPECIAL_COUNT,
    SPECIAL_NONE = SPECIAL_COUNT,
} Special;

typedef struct Function Function;

typedef struct {
    IrType *type;
    CXCursor declaration;
    GArray *field_declarations; /* one for each of the type's fields; a null cursor for a base class */
    GArray *members;            /* its methods and the like; for an instance of a template, the template's */
    bool is_instance;

    bool is_closure;
    bool is_polymorphic;
    bool is_sealed;         /* a library's, with its fields left out */
    bool is_used_with_cuda; /* a file that mentions CUDA names one of its pointers */
    bool is_estimated;      /* part of it did not parse, so its layout is a guess */
    GArray *captures; /* of a closure once its lambda is lowered: each field's variable, or a null cursor for `this` */
    bool has_special[SPECIAL_COUNT];
    Function *specials[SPECIAL_COUNT];
} Record;

const IrType *type_of(Translation *t, CXType type);
/* libclang shows a parameter declared as an array or a function, and what is computed from it, as it was written. */
const IrType *type_decayed(Translation *t, const IrType *type);
const IrType *type_pointer_to(Translation *t, const IrType *element);
const IrType *type_reference_to(Translation *t, const IrType *element, bool is_rvalue);
/* A built-in type by its canonical name, such as "unsigned int", or NULL. */
const IrType *type_builtin(Translation *t, const char *name);
const IrType *type_unknown(Translation *t, const char *name, int64_t size);
/* How a parameter of this type travels: a record by reference. */
const IrType *type_as_passed(Translation *t, const IrType *type);
const IrType *type_innermost_element(const IrType *type);
bool type_is_aggregate(const IrType *type);
bool type_is_arithmetic(const IrType *type);
bool type_is_rvalue_reference(const IrType *type);
bool type_is_initializer_list(const IrType *type);
bool type_is_dim3(const IrType *type);
/* Finds a base class or an anonymous member of type `part`, at any depth. */
bool type_find_part(const IrType *whole, const IrType *part, int64_t *offset);

/* NULL if the type is no record. */
Record *record_of(const Translation *t, const IrType *type);
void record_free(Record *record);
/* Fills in a new record's type. */
void record_describe(Translation *t, IrType *type, CXType clang_type);
/* The record that declares a method or a field. */
const IrType *record_owning(Translation *t, CXCursor member);
/* A GArray of the methods that can be called: for an instance of a template, those that were instantiated. */
GArray *record_methods(const Translation *t, const Record *record);
/* Searches the base classes too. */
CXCursor record_find_method(const Translation *t, const IrType *type, const char *name, int parameter_count);
/* The field's place among its record's, or NULL. */
const IrField *record_field(const Record *record, CXCursor field);

#endif
