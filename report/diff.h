/* Unified diffs of fixes. The edits say where the files differ, so nothing is searched for. */
#ifndef REPORT_DIFF_H
#define REPORT_DIFF_H

#include <glib.h>

/* Bytes of the old text, and how many stand in their place in the new. */
typedef struct {
    size_t offset;
    size_t old_length;
    size_t new_length;
} Change;

/* `changes` holds Changes that do not overlap, by offset. */
void diff_append(GString *out, const char *path, const GString *before, const GString *after, const GArray *changes);

#endif
