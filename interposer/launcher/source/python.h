/* Whose code a Python program's files and libraries are. */
#ifndef INTERPOSER_LAUNCHER_SOURCE_PYTHON_H
#define INTERPOSER_LAUNCHER_SOURCE_PYTHON_H

#include <stdbool.h>

/* From the least to the most the user's. */
typedef enum { AUTHOR_FRAMEWORK, AUTHOR_PACKAGE, AUTHOR_USER } Author;

/* Of a source file, or of a library that Python loaded. */
Author python_author(const char *path);
bool python_is_interpreter(const char *module);

#endif
