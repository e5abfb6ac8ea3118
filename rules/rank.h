/* A process's place in a parallel job. This depends on libc alone, and leaves errno as it is. */
#ifndef RULES_RANK_H
#define RULES_RANK_H

#include <stddef.h>

/* The rank that a launcher gave this process, or -1. Sets `ranks` to the size of the job, or 0. */
int rank_from_environment(int *ranks);
/* What tells this process's job from other runs, and is the same in all its ranks; "" if its launcher gives none. */
void rank_job_name(char *name, size_t size);

#endif
