/* The command-line options that both tools have. */
#ifndef REPORT_MANAGER_OPTIONS_H
#define REPORT_MANAGER_OPTIONS_H

#include "report/formats/format.h"
#include "report/rule_set.h"

typedef enum { COLOR_AUTO, COLOR_ALWAYS, COLOR_NEVER } ColorChoice;

typedef struct {
    Format *format;
    char *output;
    RuleSet enabled;  /* by --enable, after any --disable of them */
    RuleSet disabled; /* the other way round */
    int fail_level;   /* -1 when not given */
    char *baseline;
    char *write_baseline;
    char *config;
    gboolean allow_incomplete;
    gboolean merge;
    ColorChoice color;
    RuleId explain; /* RULE_COUNT when not given */
    gboolean list_rules;
    gboolean version;
} SharedOptions;

void shared_options_init(SharedOptions *options);
void shared_options_clear(SharedOptions *options);
void shared_options_add(SharedOptions *options, GOptionContext *context);
bool shared_options_answer_query(const SharedOptions *options, Tool tool);
bool shared_options_want_color(const SharedOptions *options, FILE *stream);

#endif
