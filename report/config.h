/* The project's configuration file, which both tools read. */
#ifndef REPORT_CONFIG_H
#define REPORT_CONFIG_H

#include "report/finding.h"
#include "report/rule_set.h"
#include "rules/api.h"
#include "rules/vocabulary.h"

#include <glib.h>

#define CONFIG_FILE_NAME ".cudalint.ini"

typedef struct Config Config;

/* The nearest configuration file at or above `path`, or NULL. */
char *config_locate(const char *path);
/* A NULL path gives the defaults. */
Config *config_load(const char *path, GError **error);
void config_free(Config *config);

/* The project's own allocators and release functions, described as rows of the API table. NULL for other names. */
const ApiFunction *config_find_function(const Config *config, const char *name);
/* What the project, or else a known framework, means by the name of a function, macro, class or namespace. */
Meaning config_meaning(const Config *config, const char *name);
bool config_excludes_path(const Config *config, const char *path);

/* Text that changes whenever the configuration does; "" without one. */
const char *config_identity(const Config *config);

RuleSet config_disabled_rules(const Config *config);
/* The severity that the project gives this finding. */
Severity config_severity(const Config *config, const Finding *finding);
bool config_suppresses(const Config *config, const Finding *finding);
/* The values of `fail-on` and `baseline` (an absolute path); NULL when not set. */
const char *config_fail_on(const Config *config);
const char *config_baseline(const Config *config);

#endif
