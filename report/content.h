/* What a file that an output would replace looks like. With the file name after an option forgotten, the option takes
 * the next word, and only the file itself then shows that it was meant as an input. */
#ifndef REPORT_CONTENT_H
#define REPORT_CONTENT_H

typedef enum {
    CONTENT_EMPTY,
    CONTENT_OUTPUT, /* a report in any format, a patch or a trace */
    CONTENT_BASELINE,
    CONTENT_PLACEHOLDER, /* other text, under a name that people give to outputs */
    CONTENT_FOREIGN,
} Content;

/* `path` is a regular file, or absent and so empty. Its name counts, so resolve a link first. */
Content content_of(const char *path);

#endif
