/* The tools' parsers, each as a function of arbitrary bytes. */
#ifndef TESTS_FUZZ_TARGETS_H
#define TESTS_FUZZ_TARGETS_H

#include <stdbool.h>
#include <stddef.h>

/* Returns whether the parser accepted the input. Aborts on an unknown target. */
bool fuzz_run(const char *target, const char *data, size_t size);
bool fuzz_ptx(const char *data, size_t size);

#endif
