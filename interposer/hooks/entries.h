/* From the name of an entry point, as a library exports it or CUPTI reports it, to what decodes its calls. */
#ifndef INTERPOSER_HOOKS_ENTRIES_H
#define INTERPOSER_HOOKS_ENTRIES_H

#include "interposer/state/call.h"

/* `runtime_major` is that of the cudart that exports the name, or 0. Returns false for a name that the table does not
 * know. */
bool entry_describe(Entry *entry, const char *name, int runtime_major);

#endif
