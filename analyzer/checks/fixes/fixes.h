/* Edits to the source. Each is made only if the text on disk is what the IR says it is. */
#ifndef ANALYZER_CHECKS_FIXES_FIXES_H
#define ANALYZER_CHECKS_FIXES_FIXES_H

#include "analyzer/engine/events/events.h"
#include "report/sources.h"

/* NULL if the file cannot be read. */
const SourceFile *fix_source(const Engine *engine, const char *file);
/* The text between two offsets of a file; NULL for code from a macro's body, or if the file cannot be read. */
char *fix_source_text(Engine *engine, const char *file, uint32_t begin, uint32_t end);
void fix_replace(Finding *finding, const char *file, uint32_t begin, uint32_t end, const char *text);
/* Whether every configuration that compiles the code at `given` also compiles `other`. */
bool fix_is_compiled_with(const Engine *engine, const IrLocation *given, const IrLocation *other);
/* Whether there is an #if in its body. */
bool fix_function_has_branches(const Engine *engine, const IrFunction *function);
/* Whether the pointer came here through functions with one caller and one form each, so that no other use, instance or
 * configuration needs the code as it is. */
bool fix_suits_all_callers(const State *state, Value pointer);
/* Calls the function that matches the allocation instead. */
void fix_releaser(Finding *finding, const Release *release, const char *replacement);

#endif
