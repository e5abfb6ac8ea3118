/* From an address in an executable or library to functions and source lines, by libdw. */
#ifndef INTERPOSER_LAUNCHER_SOURCE_SYMBOLS_H
#define INTERPOSER_LAUNCHER_SOURCE_SYMBOLS_H

#include "report/finding.h"

typedef struct Symbols Symbols;
typedef struct Module Module;

/* An instruction, or any byte of one, as its module's file counts addresses. */
typedef struct {
    Module *module; /* NULL when it is in no file */
    guint64 offset;
    const StackFrame *in_kernel; /* in place of those, for device code */
    const StackFrame *in_python; /* likewise */
} Address;

Symbols *symbols_new(void);
void symbols_free(Symbols *symbols);
/* A file that no longer has this size and time gives no symbols. A size of -1 takes it as it is. */
Module *symbols_open(Symbols *symbols, const char *path, gint64 size, gint64 modified_ns);
const char *module_path(const Module *module);
/* Of StackFrame: the functions inlined at the address, innermost first, and then the one that holds them. It lasts as
 * long as the module's Symbols. */
const GArray *module_frames(Module *module, guint64 offset);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Symbols, symbols_free)

#endif
