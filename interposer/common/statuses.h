/* The names of statuses, taken from the toolkit's headers when the build is configured. */
#ifndef INTERPOSER_COMMON_STATUSES_H
#define INTERPOSER_COMMON_STATUSES_H

/* NULL for a number that is no status. */
const char *status_runtime_name(int status);
const char *status_driver_name(int status);
/* Takes a name of either API. Returns -1 for any other text. */
int status_by_name(const char *name);

#endif
