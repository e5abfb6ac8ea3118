/* cmocka, and a temporary folder for a group of tests. */
#ifndef TESTS_UNIT_PROJECT_SCRATCH_H
#define TESTS_UNIT_PROJECT_SCRATCH_H

#include "analyzer/project/files/paths.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

int scratch_create(void **state);
int scratch_remove(void **state);
const char *scratch_path(const char *name);
/* Makes the folders on the way. Returns the path. */
const char *scratch_write(const char *name, const char *text);

#endif
