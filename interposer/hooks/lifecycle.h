/* The guarded process's start, forks and exit. */
#ifndef INTERPOSER_HOOKS_LIFECYCLE_H
#define INTERPOSER_HOOKS_LIFECYCLE_H

#include "interposer/channel/channel.h"

/* Before each call until CUDA has started: finds the driver. */
void lifecycle_connect(void);
/* After the call that started CUDA. */
void lifecycle_start(StackId first_call);
/* The main thread creates something or enqueues work, so it is not yet on its way out. */
void lifecycle_note_activity(void);
/* The program or its framework has made a stream. */
void lifecycle_note_stream(void);

#endif
