/* How the simulator tells the guard what executed work does. The simulator holds no lock of its own when it reports. */
#ifndef INTERPOSER_COMMON_OBSERVER_H
#define INTERPOSER_COMMON_OBSERVER_H

#include "interposer/common/execution.h"

/* The guard's record of a call that queued work. */
typedef struct Submission Submission;

typedef struct {
    const char *symbol;      /* of a kernel; NULL for a copy or a fill */
    const char *reason;      /* why it was not executed, or NULL */
    bool was_skipped;        /* at the user's wish */
    WorkFootprint footprint; /* sorted by deed and then by address */
    GraphPlace place;
} Completion;

typedef struct {
    bool skips_kernels, watches_races, watches_unwritten, wants_footprints;
    /* During the call that queues the work. Takes no lock. NULL if the guard has not seen the call. */
    Submission *(*hold)(bool is_kernel);
    /* The same, during a call that makes a graph's node: what names that call, or 0. */
    uint32_t (*origin)(void);
    /* `status` is that of a fatal one. */
    void (*report)(Submission *submission, const char *symbol, const Incident *incident, int status);
    /* Of a kernel that takes long. When it ends, all its blocks are done. */
    void (*progress)(const char *symbol, uint64_t done, uint64_t blocks, uint64_t milliseconds);
    /* Once for each hold. */
    void (*complete)(Submission *submission, const Completion *completion);
} Observer;

/* NULL unless the run is under --simulate. */
typedef const Observer *ObserverFinder(void);

#endif
