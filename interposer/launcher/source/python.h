/* Python's frames, and whose they are. */
#ifndef INTERPOSER_LAUNCHER_SOURCE_PYTHON_H
#define INTERPOSER_LAUNCHER_SOURCE_PYTHON_H

#include "report/finding.h"

#include <stdbool.h>

/* From the text that a process sent. NULL for a frame of cudaguard's own, or of no source. */
StackFrame *python_frame_read(const char *text);
void python_frame_free(StackFrame *frame);

/* From the least to the most the user's. */
typedef enum { AUTHOR_FRAMEWORK, AUTHOR_PACKAGE, AUTHOR_USER } Author;

/* Of a source file, or of a library that Python loaded. */
Author python_author(const char *path);
bool python_is_interpreter(const char *module);

#endif
