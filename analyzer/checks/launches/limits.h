/* What a launch may ask for. */
#ifndef ANALYZER_CHECKS_LAUNCHES_LIMITS_H
#define ANALYZER_CHECKS_LAUNCHES_LIMITS_H

#include "analyzer/engine/events/events.h"

enum { DEFAULT_SHARED_LIMIT = 48 * 1024, HIGHEST_SHARED_LIMIT = 227 * 1024 };

extern const int64_t BLOCK_LIMITS[3];
extern const int64_t GRID_LIMITS[3];

bool shared_limit_may_be_raised(const Launch *launch);

#endif
