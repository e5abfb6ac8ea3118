#include "report/manager/options.h"

#include "report/config.h"
#include "report/error.h"
#include "report/manager/report.h"

#include <unistd.h>

static const char *const color_names[] = {
    [COLOR_AUTO] = "auto", [COLOR_ALWAYS] = "always", [COLOR_NEVER] = "never", NULL};

/* GLib hands a callback the data of the option's group, and the main group, which --help shows, is the tool's. A
 * process has one command line. */
static SharedOptions *parsing;

void shared_options_init(SharedOptions *options) {
    *options = (SharedOptions){.format = format_text, .fail_level = -1, .explain = RULE_COUNT};
}

void shared_options_clear(SharedOptions *options) {
    g_free(options->output);
    g_free(options->baseline);
    g_free(options->write_baseline);
    g_free(options->config);
}

static bool choose_rules(const char *list, RuleSet *chosen, RuleSet *opposite, GError **error) {
    RuleSet rules;
    if (!rule_set_parse(list, &rules, error))
        return false;
    *chosen |= rules;
    *opposite &= ~rules;
    return true;
}

static bool choose_color(const char *when, GError **error) {
    for (ColorChoice choice = COLOR_AUTO; choice <= COLOR_NEVER; choice++) {
        if (g_str_equal(when, color_names[choice])) {
            parsing->color = choice;
            return true;
        }
    }
    return REPORT_FAIL(error, "unknown --color value '%s' (choose auto, always or never)", when);
}

static gboolean take_option(const char *name, const char *value, G_GNUC_UNUSED void *data, GError **error) {
    if (g_str_equal(name, "--enable"))
        return choose_rules(value, &parsing->enabled, &parsing->disabled, error);
    if (g_str_equal(name, "--disable"))
        return choose_rules(value, &parsing->disabled, &parsing->enabled, error);
    if (g_str_equal(name, "--fail-on"))
        return fail_level_parse(value, &parsing->fail_level, error);
    if (g_str_equal(name, "--color"))
        return choose_color(value ? value : "always", error);
    if (g_str_equal(name, "--explain"))
        return rule_find(value, &parsing->explain) ||
               REPORT_FAIL(error, "unknown rule '%s' (--list-rules names them all)", value);
    parsing->format = format_find(value);
    return parsing->format ||
           REPORT_FAIL(error, "unknown format '%s' (choose text, json, sarif, gitlab, junit or html)", value);
}

void shared_options_add(SharedOptions *options, GOptionContext *context) {
    /* As file names, values reach the callback as they were typed, whatever the locale. */
    const int raw = G_OPTION_FLAG_FILENAME;
    const GOptionEntry entries[] = {
        {"format", 0, raw, G_OPTION_ARG_CALLBACK, take_option, "text (the default), json, sarif, gitlab, junit or html",
         "FORMAT"},
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &options->output, "Write the report to FILE", "FILE"},
        {"enable", 0, raw, G_OPTION_ARG_CALLBACK, take_option, "Turn rules on: names, patterns or 'all', with commas",
         "RULES"},
        {"disable", 0, raw, G_OPTION_ARG_CALLBACK, take_option, "Turn rules off", "RULES"},
        {"fail-on", 0, raw, G_OPTION_ARG_CALLBACK, take_option, "error, warning (the default), note or never", "LEVEL"},
        {"baseline", 0, 0, G_OPTION_ARG_FILENAME, &options->baseline, "Report only findings that FILE does not list",
         "FILE"},
        {"write-baseline", 0, 0, G_OPTION_ARG_FILENAME, &options->write_baseline,
         "Accept all present findings into FILE", "FILE"},
        {"config", 0, 0, G_OPTION_ARG_FILENAME, &options->config, "Read FILE, not the nearest " CONFIG_FILE_NAME,
         "FILE"},
        {"allow-incomplete", 0, 0, G_OPTION_ARG_NONE, &options->allow_incomplete,
         "Do not fail because something went unchecked", NULL},
        {"merge", 0, 0, G_OPTION_ARG_NONE, &options->merge, "Join the JSON reports that the arguments name", NULL},
        {"explain", 0, raw, G_OPTION_ARG_CALLBACK, take_option, "Print a rule's page", "RULE"},
        {"list-rules", 0, 0, G_OPTION_ARG_NONE, &options->list_rules, "List this tool's rules", NULL},
        {"color", 0, raw | G_OPTION_FLAG_OPTIONAL_ARG, G_OPTION_ARG_CALLBACK, take_option,
         "auto (the default), always or never", "WHEN"},
        {"version", 0, 0, G_OPTION_ARG_NONE, &options->version, "Print the version", NULL},
        {0}};
    parsing = options;
    g_option_context_add_main_entries(context, entries, NULL);
}

bool report_parse_options(GOptionContext *context, int *argc, char ***argv, GError **error) {
    static char bare[] = "--color", spelled_out[] = "--color=always";
    for (int i = 1; i + 1 < *argc; i++)
        if (g_str_equal((*argv)[i], bare) && !g_strv_contains(color_names, (*argv)[i + 1]))
            (*argv)[i] = spelled_out;
    bool parsed = g_option_context_parse(context, argc, argv, error);
    /* One that is still there belongs to the guarded program or the compiler. */
    for (int i = 1; i < *argc; i++)
        if ((*argv)[i] == spelled_out)
            (*argv)[i] = bare;
    return parsed;
}

bool shared_options_answer_query(const SharedOptions *options, Tool tool) {
    if (options->version) {
        printf("%s %s\n", tool_name(tool), PROJECT_VERSION);
    } else if (options->explain != RULE_COUNT) {
        fputs(rule_page(options->explain), stdout);
    } else if (options->list_rules) {
        for (RuleId id = 0; id < RULE_COUNT; id++) {
            const Rule *rule = rule_get(id);
            if (rule->tools & tool)
                printf("%-26s %-8s %s\n", rule->name, severity_name(rule->severity), rule->summary);
        }
    } else {
        return false;
    }
    return true;
}

bool shared_options_want_color(const SharedOptions *options, FILE *stream) {
    if (options->color != COLOR_AUTO)
        return options->color == COLOR_ALWAYS;
    const char *refused = g_getenv("NO_COLOR");
    return stream && isatty(fileno(stream)) && !(refused && *refused) && g_strcmp0(g_getenv("TERM"), "dumb") != 0;
}
