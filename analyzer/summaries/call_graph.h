/* Who calls whom in one program, and what a call may do if it is not followed. A function counts as a callee wherever
 * it is named, and so do the overriders of a virtual method and the methods that a library template may run. */
#ifndef ANALYZER_SUMMARIES_CALL_GRAPH_H
#define ANALYZER_SUMMARIES_CALL_GRAPH_H

#include "analyzer/ir/flow.h"
#include "analyzer/summaries/kernel_summary.h"
#include "report/config.h"

typedef enum {
    EFFECT_CUDA = 1 << 0,
    EFFECT_LAST_ERROR = 1 << 1,
    EFFECT_SELECTS_DEVICE = 1 << 2,
    EFFECT_REGISTERS = 1 << 3,
    EFFECT_WAITS = 1 << 4,  /* for another thread's signal */
    EFFECT_UNSEEN = 1 << 5, /* calls code that the program does not contain */
    EFFECT_RAISES_SHARED_LIMIT = 1 << 6,
    EFFECT_ENABLES_PEER = 1 << 7,
    EFFECT_SETS_SHARED_MODE = 1 << 8,
    EFFECT_RELEASES = 1 << 9, /* memory of any kind, a handle or a lock, by a call of its own */
    EFFECT_LAUNCHES = 1 << 10,
    EFFECT_MAY_SELECT = 1 << 11, /* calls code without a body whose name suggests a device, or that has no name */
    EFFECT_MAKES_BLOCKING_STREAM = 1 << 12,
    EFFECT_MAKES_OTHER_STREAM = 1 << 13,
    EFFECT_SETS_HANDLE_STREAM = 1 << 14,
    EFFECT_ORDERS = 1 << 15,       /* records, waits for or asks about an event or a stream */
    EFFECT_MAKES_HANDLE = 1 << 16, /* of a library that works on the device */
} Effect;

typedef struct {
    const IrFunction *function;
    uint32_t index;     /* from 0, for tables beside the graph */
    unsigned effects;   /* a set of Effect, its callees' included */
    GPtrArray *callees; /* of FunctionInfo */
    GPtrArray *callers;
    GPtrArray *own_globals;
    GPtrArray *globals;
    const IrUnit *unit; /* that holds this definition */
    bool is_called_indirectly;
    bool is_reached_from_main; /* or from a global's initialiser, in a program that has a main */
    uint64_t weight;           /* roughly the steps that a call takes */
    Flow *flow;
    KernelSummary *summary;
    uint32_t mark;
} FunctionInfo;

typedef struct {
    const IrProgram *program;
    const Config *config;     /* may be NULL */
    GHashTable *functions;    /* IrFunction to FunctionInfo */
    GHashTable *meanings;     /* a name to its Meaning plus one, once it has been asked for */
    GHashTable *overriders;   /* a virtual method's USR to a GPtrArray of IrFunction */
    GHashTable *stream_files; /* the set of those in which a function asks for a framework's current stream */
    unsigned effects;         /* of the whole program: a set of Effect */
    uint32_t mark;
} CallGraph;

void call_graph_init(CallGraph *graph, const IrProgram *program, const Config *config);
void call_graph_clear(CallGraph *graph);

static inline bool api_orders(const ApiFunction *api) {
    return api->action >= API_RECORD_EVENT && api->action <= API_QUERY_EVENT;
}

/* NULL for a function without a body. */
FunctionInfo *function_info(const CallGraph *graph, const IrFunction *function);
/* Whether it is a library's, for code outside the program to call. One whose address is taken may be a binding's. */
bool function_is_entry_point(const FunctionInfo *info);
const Flow *function_flow(FunctionInfo *info);
const KernelSummary *function_kernel_summary(const CallGraph *graph, const IrFunction *kernel);
/* The globals that it or its callees name. */
const GPtrArray *function_globals(CallGraph *graph, FunctionInfo *info);
/* Its row in the API table or the configuration, or NULL. */
const ApiFunction *function_api(const CallGraph *graph, const IrFunction *function, uint32_t argument_count);
/* The same for what an instruction calls directly. */
const ApiFunction *api_of_call(const CallGraph *graph, const IrInstruction *at);
/* The same for a function that has been resolved. `config` may be NULL. */
const ApiFunction *api_of_function(const Config *config, const IrFunction *definition, uint32_t argument_count);
/* What a framework means by it. A tensor's or a guard's own constructors and destructor have the meaning of the class.
 */
Meaning function_meaning(const CallGraph *graph, const IrFunction *function);
/* Of a class, or of the one that a pointer or reference leads to. */
Meaning type_meaning(const CallGraph *graph, const IrType *type);
/* The last part of its qualified name. */
const char *function_short_name(const IrFunction *function);
/* For one without a body, only the name can tell that it checks the last error or pins memory. A set of Effect. */
unsigned function_guess_effects(const IrFunction *function);
bool function_waits(const IrFunction *function);

#endif
