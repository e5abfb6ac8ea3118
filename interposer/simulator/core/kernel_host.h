/* What a running kernel gets from the simulator: memory, variables, textures and its heap. */
#ifndef INTERPOSER_SIMULATOR_CORE_KERNEL_HOST_H
#define INTERPOSER_SIMULATOR_CORE_KERNEL_HOST_H

#include "interposer/simulator/core/contexts.h"
#include "interposer/simulator/core/modules.h"

typedef struct {
    Context *context;
    Module *module;
    List freed; /* blocks of the heap, which wait until the engine has paused */
} KernelHost;

/* All but wants_pause. */
PtxHost kernel_host_functions(KernelHost *host);
/* When the engine has paused. */
void kernel_host_settle(KernelHost *host);

#endif
