/* Most calls of a busy program need not take the path of calls.h, whose many small steps each cost a cache miss:
 *
 *   a light call, such as the question for the current device, which matters only if it fails;
 *   a routine launch: one of PyTorch's or a library's own kernels, while the program has one stream;
 *   a launch that repeats one which was judged in the same state.
 *
 * If a function here returns true, the call has begun and shortcut_end ends it. Should it fail, it then takes the whole
 * path after the fact. Each function keeps errno. */
#ifndef INTERPOSER_HOOKS_SHORTCUTS_H
#define INTERPOSER_HOOKS_SHORTCUTS_H

#include "interposer/state/call.h"

bool shortcut_begin_light(const Entry *entry);
/* Leaves the call's stack in `stack` if it has had to capture it. */
bool shortcut_begin_launch(const Entry *entry, const void *record, StackId *stack);
void shortcut_end(int status);

#endif
