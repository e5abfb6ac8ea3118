/* A manifest lists the files that a parse read, so that its result can be used again while they are the same. It also
 * notices a new file that would be found in the place of one of them. */
#ifndef ANALYZER_PROJECT_WORKERS_INPUTS_H
#define ANALYZER_PROJECT_WORKERS_INPUTS_H

#include <glib.h>
#include <stdbool.h>
#include <time.h>

typedef enum {
    INPUTS_SAME_CONTENT,
    INPUTS_UNTOUCHED, /* libclang refuses a precompiled header once an input has a new time */
} InputsTest;

/* Call before the parse. */
struct timespec inputs_now(void);
/* Appends the files to a manifest. False if one is gone or changed after `start`: the result must then not be kept. */
bool inputs_add_files(GString *manifest, const GPtrArray *paths, struct timespec start);
/* Appends a file that is never read for comparison: any change to it counts. */
bool inputs_add_output(GString *manifest, const char *path);
/* Appends a header that was not found. */
void inputs_add_missing(GString *manifest, const char *name);
/* Appends the input files of another manifest. */
void inputs_add_manifest(GString *manifest, GBytes *other);
/* Ends the manifest. `folders` are all those searched for headers. */
void inputs_seal(GString *manifest, const GPtrArray *folders);

/* `manifest` may be any bytes. What this learns about a file holds until inputs_forget. */
bool inputs_are_current(GBytes *manifest, const GPtrArray *folders, InputsTest test);
void inputs_forget(void);

#endif
