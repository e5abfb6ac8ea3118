/* What a program's or a library's file shows of what it can do. */
#ifndef INTERPOSER_LAUNCHER_BINARIES_H
#define INTERPOSER_LAUNCHER_BINARIES_H

#include <stdbool.h>

bool binary_embeds_runtime(const char *path);
/* Whether its symbol table still says where that runtime's functions are. */
bool binary_names_runtime(const char *path);
/* False only if it shows no sign of loading CUDA or of starting another program. */
bool binary_may_reach_cuda(const char *path);

#endif
