/* What the simulator tells the guard, if that is loaded, about the run's coverage. */
#ifndef INTERPOSER_SIMULATOR_MACHINE_NOTES_H
#define INTERPOSER_SIMULATOR_MACHINE_NOTES_H

#include <stdbool.h>

/* Something that the run could not cover. */
void machine_note_unsupported(const char *what);
bool machine_has_refused(void);
/* The same for a module that a program loads. */
void machine_note_unreadable(const char *why);
/* Lets the guard notice a call that did not pass through its hooks. */
void machine_note_simulated_call(void);

#endif
