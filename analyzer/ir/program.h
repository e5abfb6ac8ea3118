/* Units linked by USR. A folder may hold many programs that use the same names, so each main gets a program of its own,
 * with the units that it needs; where several units define a name, the nearest by path wins and a tie stays unresolved.
 * Units that no main needs form libraries. */
#ifndef ANALYZER_IR_PROGRAM_H
#define ANALYZER_IR_PROGRAM_H

#include "analyzer/ir/ir.h"

typedef struct {
    const IrFunction *main; /* NULL for a library */
    GPtrArray *units;       /* of IrUnit, borrowed; main's comes first */
    /* The units whose uncalled functions this program answers for. Each unit is in one such list, so that code which
     * many programs share is not analysed on its own again for each. */
    GPtrArray *own_units;
    GHashTable *functions; /* USR to definition */
    GHashTable *globals;
    bool is_variant; /* one of its units is not its file's first parse */
    bool is_trial;   /* no build compiles it so, and its callers are not run */
} IrProgram;

/* Returns IrPrograms in an order that depends only on the units' file names. The array frees them. */
GPtrArray *ir_link(GPtrArray *units);

/* The definition of what a unit declared, or else the declaration itself. */
const IrFunction *ir_resolve_function(const IrProgram *program, const IrFunction *function);
const IrGlobal *ir_resolve_global(const IrProgram *program, const IrGlobal *global);

#endif
