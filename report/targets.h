/* Keeps a run's outputs off its inputs, off each other, and off files that are no outputs. Files are compared by what
 * they are, so no link or other spelling gets past. Streams are only added to, and may be shared. */
#ifndef REPORT_TARGETS_H
#define REPORT_TARGETS_H

#include <glib.h>
#include <stdbool.h>

#define BASELINE_OPTION "--write-baseline"

typedef struct Targets Targets;

Targets *targets_new(void);
void targets_free(Targets *targets);

/* `path` may be NULL, and need not exist. `role` is a literal that completes "which is ...". */
void targets_protect(Targets *targets, const char *path, const char *role);
/* Protects the files that the words of a command name, also after "=" and inside a shell command. */
void targets_protect_words(Targets *targets, char *const *words, const char *role);
/* Fails unless `option`, a literal, can and may write `path` now. */
bool targets_claim(Targets *targets, const char *option, const char *path, GError **error);

#endif
