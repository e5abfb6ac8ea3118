/* From units to the programs to analyse. The first parses of all files are linked together. Each variant then takes
 * their place where it exists, and adds the programs that this changes. */
#ifndef ANALYZER_PROJECT_UNITS_PROGRAMS_H
#define ANALYZER_PROJECT_UNITS_PROGRAMS_H

#include "analyzer/ir/program.h"

/* IrPrograms, which the array frees. `units` holds loaded Units, sorted. */
GPtrArray *programs_link(const GPtrArray *units);

#endif
