/* What came of parsing one source. */
#ifndef ANALYZER_PROJECT_UNITS_UNIT_H
#define ANALYZER_PROJECT_UNITS_UNIT_H

#include "analyzer/ir/ir.h"

typedef struct {
    const char *path;
    GBytes *bytes;       /* the serialised IR; NULL after a failure */
    const char *digest;  /* of those bytes */
    IrUnit *ir;          /* once unit_load has run */
    const char *failure; /* why there is no IR */
    const char *variant; /* as in Source */
    bool is_trial;
    bool is_tentative; /* a header that no source includes, which need not be complete in itself */
} Unit;

/* An array that frees its Units. */
GPtrArray *units_new(void);
Unit *units_add(GPtrArray *units, const char *path);
/* By path, and then by variant. */
void units_sort(GPtrArray *units);
/* Takes the bytes. */
void unit_set_bytes(Unit *unit, GBytes *bytes);
/* Sets `ir` or `failure`. */
void unit_load(Unit *unit);
/* Rewrites the loaded unit's paths below `from`, for IR that was made in another checkout. */
void unit_relocate(Unit *unit, const char *from, const char *to);

#endif
