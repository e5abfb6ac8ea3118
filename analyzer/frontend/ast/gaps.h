/* clang's errors, and the account of what they cost. */
#ifndef ANALYZER_FRONTEND_AST_GAPS_H
#define ANALYZER_FRONTEND_AST_GAPS_H

#include "analyzer/frontend/ast/source.h"

typedef struct {
    const SourceFile *file; /* NULL in a library's header */
    uint32_t offset;
    IrLocation location;
    const char *message;
    const char *missing_header;
    bool loses_code;
    bool is_in_declaration; /* if not, clang may have skipped a whole function */
} ParseError;

/* Fills Translation.errors, sorted by place. */
void gaps_read_errors(Translation *t);
/* The index of the first error at or after a place. */
guint gaps_first_error(const Translation *t, const SourceFile *file, uint32_t offset);
void gaps_note_declaration(Translation *t, CXCursor declaration);
/* Sets IrUnit.gaps. */
void gaps_finish(Translation *t);

#endif
