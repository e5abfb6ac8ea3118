/* The state of one function's lowering, and the writing of its blocks and instructions. */
#ifndef ANALYZER_FRONTEND_LOWER_BUILDER_H
#define ANALYZER_FRONTEND_LOWER_BUILDER_H

#include "analyzer/frontend/declarations/node.h"
#include "analyzer/frontend/declarations/symbols.h"

/* What an expression gave. libclang tells no value categories, so an object is loaded only when its value is needed. */
typedef struct {
    IrOperand operand;
    const IrType *type;
    bool is_object;   /* `operand` is the address of an object of `type` */
    bool is_expiring; /* the object may be moved from */
} Result;

typedef struct {
    Translation *t;
    Function *function;
    GPtrArray *nodes;
    Node *body;
    bool mentions_cuda; /* the function's file does */

    GArray *locals;
    GArray *blocks;
    GPtrArray *code; /* for each block, a GArray of IrInstruction */
    int32_t current;
    uint32_t next_temp;
    uint32_t temp_count;

    /* Stamped on each instruction. */
    IrLocation location;
    unsigned flags;
    /* Above zero within code that stands elsewhere, such as a default argument: it takes the place of its use. */
    int borrowing;

    GHashTable *variables; /* a declaration to its local's index plus one */
    const Record *closure; /* in a lambda's body */
    CXCursor returned;     /* the variable that is built in the caller's result, or a null cursor */

    GArray *cleanups; /* of Cleanup, innermost last */
    Node *scope;
    int32_t fork; /* the block that ends in the outermost condition of this expression, or IR_NO_BLOCK */

    GHashTable *labels; /* the Node of a label or a case to its block */
    struct Jump {
        int32_t block;
        guint cleanup_count;
    } on_break, on_continue;

    Node *statement; /* the expression that is the whole of the current statement */
    unsigned statement_flags;
    Node *range_element; /* the `*__begin` of a range-for, which stands for `element` */
    Result element;

    GHashTable *handled_errors;
} Lowering;

void builder_start(Lowering *l, Translation *t, Function *function);
/* Drops unreachable blocks and gives the rest to the function. */
void builder_finish(Lowering *l);

#define NO_OPERAND ((IrOperand){.kind = IR_NONE})
#define UNKNOWN_OPERAND ((IrOperand){.kind = IR_UNKNOWN})
IrOperand integer_operand(int64_t value);
IrOperand local_operand(uint32_t index);
IrOperand global_operand(const IrGlobal *global);
IrOperand function_operand(const Function *function);
IrOperand new_temp(Lowering *l);
Result scalar_result(IrOperand value, const IrType *type);
Result object_result(IrOperand address, const IrType *type);

/* Both return its address; the second also starts its life. */
IrOperand add_local(Lowering *l, const char *name, const IrType *type, IrLocation location);
IrOperand add_temporary(Lowering *l, const IrType *type);

/* Places the following instructions at the node. */
void locate(Lowering *l, Node *node);
const IrType *type_at(Lowering *l, Node *node);
const IrType *builtin(Lowering *l, const char *name);

/* Copies the arguments. The pointer lasts until the next instruction. */
IrInstruction *emit(Lowering *l, IrInstruction instruction);
/* The same, into a new temporary. */
IrOperand emit_value(Lowering *l, IrInstruction instruction);
void emit_move(Lowering *l, IrOperand temp, IrOperand value);
IrOperand emit_load(Lowering *l, IrOperand address, const IrType *type);
void emit_store(Lowering *l, IrOperand address, IrOperand value, const IrType *type);
IrOperand emit_binary(Lowering *l, IrOperator operation, IrOperand a, IrOperand b, const IrType *type);
/* These two keep the words of the address. */
IrOperand emit_element(Lowering *l, IrOperand address, IrOperand index, int64_t scale);
IrOperand emit_offset(Lowering *l, IrOperand address, int64_t bytes);
/* A field of the `record` that lies `base` bytes into the object. */
IrOperand emit_field(Lowering *l, IrOperand object, int64_t base, const IrType *record, const IrField *field);

int32_t new_block(Lowering *l);
/* Each of these ends the current block. What follows is unreachable until `current` is set. */
IrBlock *end_block(Lowering *l, IrExit exit, IrOperand value, int32_t next);
void emit_jump(Lowering *l, int32_t block);
void emit_branch(Lowering *l, IrOperand condition, int32_t yes, int32_t no);
/* Jumps to the block and goes on there. */
void continue_in(Lowering *l, int32_t block);

/* A loop from 0 to a count. */
typedef struct {
    IrOperand counter;
    IrOperand index;
    int32_t test;
    int32_t step;
    int32_t end;
} CountedLoop;
/* A count of IR_UNKNOWN stops at any time. */
CountedLoop loop_begin(Lowering *l, IrOperand count);
void loop_end(Lowering *l, const CountedLoop *loop);

#endif
