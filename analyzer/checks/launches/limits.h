/* What a launch may ask for. */
#ifndef ANALYZER_CHECKS_LAUNCHES_LIMITS_H
#define ANALYZER_CHECKS_LAUNCHES_LIMITS_H

#include "analyzer/engine/events/events.h"

enum { HIGHEST_SHARED_LIMIT = 227 * 1024 };

bool shared_limit_may_be_raised(const Launch *launch);

#endif
