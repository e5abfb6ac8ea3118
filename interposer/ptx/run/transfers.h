/* What the files for loads and stores share. */
#ifndef INTERPOSER_PTX_RUN_TRANSFERS_H
#define INTERPOSER_PTX_RUN_TRANSFERS_H

#include "interposer/ptx/run/memory.h"

Handler run_load, run_store;
/* NULL if no quick one suits. */
Handler *local_transfer_choose(const Instruction *instruction, bool loads, Holds holds);

#endif
