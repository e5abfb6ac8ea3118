/* The static rules. Each is a file that defines a Check and is listed in checks.def. */
#ifndef ANALYZER_CHECKS_CHECKS_H
#define ANALYZER_CHECKS_CHECKS_H

struct Check;

/* NULL-terminated. */
extern const struct Check *const ALL_CHECKS[];

#endif
