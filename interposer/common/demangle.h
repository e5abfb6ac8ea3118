/* From C++'s runtime, whose own header is not for C. */
#ifndef INTERPOSER_COMMON_DEMANGLE_H
#define INTERPOSER_COMMON_DEMANGLE_H

#include <stddef.h>

char *__cxa_demangle(const char *symbol, char *buffer, size_t *length, int *status);

#endif
