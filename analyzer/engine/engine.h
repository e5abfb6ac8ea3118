/* Interprets a program path by path and runs the checks on it. The result depends on the program and the settings
 * alone. */
#ifndef ANALYZER_ENGINE_ENGINE_H
#define ANALYZER_ENGINE_ENGINE_H

#include "analyzer/engine/state/run.h"
#include "analyzer/ir/program.h"
#include "report/config.h"
#include "report/finding.h"

typedef struct {
    GPtrArray *findings;  /* of Finding; the array does not free them */
    GArray *gaps;         /* of EngineGap */
    GPtrArray *functions; /* the user's IrFunctions that ran */
} EngineResult;

typedef struct {
    const struct Check *const *checks; /* NULL-terminated, in the order in which they see an event */
    const Spaces *spaces;              /* inferred for this program, among others */
    int budget_factor;                 /* 0 counts as 1 */
    const char *traced;                /* a function whose paths go to standard output; may be NULL */
    const Config *config;              /* may be NULL */
} EngineSettings;

/* The caller takes the findings and the arrays. The thread needs ENGINE_STACK_BYTES of stack. */
EngineResult engine_analyze(const IrProgram *program, const EngineSettings *settings);

enum { ENGINE_STACK_BYTES = 16 << 20 };

#endif
