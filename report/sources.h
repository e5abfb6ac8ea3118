/* The users' source files, read once and kept as the bytes that they are on disk. Lines end as a compiler sees them
 * end, in LF, CRLF or CR, and the first begins after a byte order mark. */
#ifndef REPORT_SOURCES_H
#define REPORT_SOURCES_H

#include <glib.h>
#include <stdbool.h>

typedef struct Sources Sources;

typedef struct {
    char *bytes;
    size_t size;
    bool is_python;
    GArray *line_starts;     /* of size_t */
    GArray *wide_characters; /* those of several bytes */
} SourceFile;

typedef struct {
    const char *text; /* NULL when there is no such line; not NUL-terminated */
    size_t length;    /* without the line ending */
} SourceLine;

Sources *sources_new(void);
void sources_free(Sources *sources);
/* NULL when `path` is NULL or is not a file that can be read. The functions below accept that NULL. */
const SourceFile *sources_get(Sources *sources, const char *path);

int source_line_count(const SourceFile *file);
SourceLine source_line(const SourceFile *file, int number);
/* The line, from 1, that holds this offset. */
int source_line_at(const SourceFile *file, size_t offset);
/* How many UTF-16 code units the bytes between two offsets make. A byte that is not UTF-8 is one. */
size_t source_utf16_length(const SourceFile *file, size_t from, size_t to);
/* Where the line's first comment begins: 0 when it looks like the inside of one, and its length when it has none. */
size_t source_comment_start(const SourceFile *file, SourceLine line);
/* The line without its indentation and a comment that ends it. */
char *source_code(const SourceFile *file, int number);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sources, sources_free)

#endif
