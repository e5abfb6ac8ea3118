/* The words and notes that findings share. Strings live as long as the root. */
#ifndef ANALYZER_CHECKS_COMMON_DESCRIBE_H
#define ANALYZER_CHECKS_COMMON_DESCRIBE_H

#include "analyzer/engine/events/events.h"

const char *describe(const State *state, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* The user's words for it in quotes, or else "a pointer". */
const char *describe_pointer(const State *state, Argument pointer);
const char *describe_handle(const State *state, Argument handle, RegionKind kind);
const char *describe_accessed(const DeviceAccess *access);
/* "kernel 'scale'" or "cublasSgemm" */
const char *describe_user(const DeviceAccess *access);
const char *describe_call(const Call *call);
/* "device memory", "a local variable" */
const char *describe_memory(const State *state, Value pointer);
const char *describe_resource(const Region *region);
const char *describe_device(const State *state, Term device);
/* The function that releases it; NULL if there is none, or it is not known. */
const char *describe_releaser(const Region *region);

/* Where the origin is only a guess, this also makes the finding a warning. */
void note_origin(Finding *finding, const Region *region);
void note_release(Finding *finding, Traits traits);
void note_kernel_access(Finding *finding, const DeviceAccess *access);
void note_selection(Finding *finding, const State *state);

/* What was found unset or gone earlier on the path explains the next such finding. */
static inline bool follows_missed_setup(const State *state) {
    return path_has_claimed(state, RULE_UNALLOCATED_PTR) || path_has_claimed(state, RULE_DESTROYED_HANDLE);
}

#endif
