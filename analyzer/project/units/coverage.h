/* Which CUDA code no parse has compiled. Each unit lists what it holds unread; that is a hole unless another unit that
 * a build makes compiles it, and a trial may fill the hole. */
#ifndef ANALYZER_PROJECT_UNITS_COVERAGE_H
#define ANALYZER_PROJECT_UNITS_COVERAGE_H

#include "analyzer/project/units/unit.h"
#include "report/config.h"

typedef enum {
    HOLE_OPEN,
    HOLE_SHUT,   /* by the source itself, the platform or the user's own flags, so no flag is missing */
    HOLE_BROKEN, /* a trial compiled it, but not all of it parsed */
    HOLE_FILLED,
} HoleFate;

typedef struct {
    const IrUnread *unread;
    guint host; /* the index of the unit whose trials are the ones to make */
    HoleFate fate;
    bool host_is_partial; /* which may be why nothing compiles it, and is a gap itself */
    const IrGap *error;   /* of a broken one */
} Hole;

typedef struct {
    GPtrArray *holes;    /* of Hole, in the order of the units */
    GHashTable *readers; /* a file's physical path to a GPtrArray of the Units that read it */
} Coverage;

/* The units are loaded, and must outlive it. */
Coverage *coverage_new(const GPtrArray *units, const Config *config);
void coverage_free(Coverage *coverage);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Coverage, coverage_free)

/* For a file that mentions CUDA. */
bool coverage_has_read(const Coverage *coverage, const char *file);
/* Whether only trials compile this line. */
bool coverage_is_from_trial(const Coverage *coverage, const char *file, uint32_t line);
/* Source.variant, for an attempt on a source of the variant `host`. */
const char *coverage_trial_variant(const char *host, const IrUnread *unread, int attempt);

#endif
