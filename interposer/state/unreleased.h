/* The program's own resources that are unreleased at exit, and which of them it has lost. */
#ifndef INTERPOSER_STATE_UNRELEASED_H
#define INTERPOSER_STATE_UNRELEASED_H

#include "interposer/state/resource.h"

/* Those that were made at one place. */
typedef struct {
    Resource *const *items;
    size_t count;
} Unreleased;

void unreleased_visit(void visit(Unreleased group));
/* Searches for pointers to those whose place made others too, or whose variable was reused: a single missing pointer
 * may only have lived in a register. It must run while CUDA's memory is still there. */
void unreleased_search(void);
bool unreleased_is_lost(const Resource *resource);

#endif
