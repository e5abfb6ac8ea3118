/* Writes that happen whole or fail aloud, and that change nothing about a file but its contents. */
#ifndef REPORT_WRITE_H
#define REPORT_WRITE_H

#include <glib.h>
#include <stdbool.h>
#include <stdio.h>
#include <sys/stat.h>

typedef enum {
    DESTINATION_NEW,
    DESTINATION_FILE,
    DESTINATION_STREAM, /* a device, a pipe, or a file that is open for others to write to: it is only added to */
} DestinationKind;

/* What a path leads to. */
typedef struct {
    DestinationKind kind;
    char *path;         /* at the end of its symbolic links */
    struct stat status; /* unless it is new */
    int descriptor;     /* of a stream that this process has open; otherwise -1 */
} Destination;

/* Clear the destination either way. */
bool destination_find(Destination *destination, const char *path, GError **error);
void destination_clear(Destination *destination);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Destination, destination_clear)

/* Whether `path` leads to what is open as `descriptor`. */
bool file_is_open_as(const char *path, int descriptor);
/* Finds out, before the work is done, whether a write would be refused. Changes nothing. */
bool file_check_writable(const char *path, GError **error);
/* A file keeps its links, owner, mode and extended attributes, and after a failure its old contents too. */
bool file_write(const char *path, const GString *contents, GError **error);
/* For writing line by line. A file is emptied first, and a stream is not. */
FILE *file_open_log(const char *path, GError **error);
bool stream_write(FILE *stream, const char *name, const GString *contents, GError **error);

#endif
