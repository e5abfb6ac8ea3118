/* Functions of CUDA that are newer than the API table. They go ahead unchecked, and the summary names them. */
#ifndef INTERPOSER_HOOKS_UNKNOWN_H
#define INTERPOSER_HOOKS_UNKNOWN_H

#include <stdbool.h>

/* Takes the name of a symbol or of CUPTI's callback. */
bool unknown_is_function(const char *name);
/* CUPTI reports a call of one. */
void unknown_note_call(const char *name);
/* Names those that the program imports and CUPTI would not report. */
void unknown_check_imports(void);

#endif
