/* Past one of these a file is refused and named. They stand well above real code; docs/limits.md states them. */
#ifndef ANALYZER_PROJECT_SETTINGS_LIMITS_H
#define ANALYZER_PROJECT_SETTINGS_LIMITS_H

enum {
    MAX_FILE_MIB = 16,
    MAX_NESTING = 256, /* of parentheses, brackets and braces together */
    MAX_WORKER_MIB = 4096,
    DEFAULT_FILE_SECONDS = 30, /* of CPU time to parse one file */
    PRECOMPILE_TIME_FACTOR = 4,
    ANALYSIS_TIME_FACTOR = 20, /* a last resort: the engine has budgets of its own, counted in steps */
    MAX_CACHE_MIB = 2048,
    MAX_TRIALS = 8, /* further parses of one source, for code that its first left unread */
};

#endif
