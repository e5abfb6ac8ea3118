/* One misuse, with the places that explain it. A finding owns its strings. */
#ifndef REPORT_FINDING_H
#define REPORT_FINDING_H

#include "rules/catalogue.h"

#include <glib.h>
#include <stdbool.h>

typedef struct {
    const char *file; /* absolute; NULL when unknown */
    int line;         /* from 1; 0 when unknown */
    int column;       /* in bytes from 1, not counting a byte order mark; 0 when unknown */
    int end_column;   /* one past the last byte to underline on that line; 0 when unknown */
} Place;

#define PYTHON_MODULE "Python"

typedef struct {
    Place place;
    const char *function;
    const char *module; /* the executable or library, or PYTHON_MODULE */
    guint64 offset;     /* within the module */
} StackFrame;

typedef struct {
    Place place;
    const char *message;
    GArray *stack;      /* of StackFrame, innermost first; may be NULL */
    bool is_other_side; /* of a race */
} Note;

/* An access that leaves its object. */
typedef struct {
    gint64 offset; /* from the object's start */
    guint64 bytes; /* 0 if the finding is of another kind */
    guint64 object_bytes;
} Bounds;

/* Replaces `length` bytes at `offset` of the file as it is on disk. A "\n" in `text` takes the file's line ending. */
typedef struct {
    const char *file;
    size_t offset;
    size_t length;
    const char *text;
} Edit;

/* What cudaguard knows of the call behind a finding. */
typedef struct {
    const char *call;   /* with its decoded arguments */
    const char *status; /* NULL when the call had not returned */
    const char *host;
    const char *test; /* pytest's name for the first test that caused it, or NULL */
    int process;
    int rank; /* -1 outside MPI */
    int thread;
    int device;
    guint64 time_ns;
    GArray *stack; /* of StackFrame, innermost first */
} RunContext;

typedef struct {
    RuleId rule;
    Severity severity;
    const char *message;
    const char *help; /* NULL for the rule's own */
    Place place;
    const char *function;
    GArray *notes;   /* of Note, in the order of the story */
    GArray *edits;   /* of Edit: the fix, where the remedy is certain */
    RunContext *run; /* NULL for cudalint */
    Bounds bounds;
    guint64 count;
    GStringChunk *strings;
    /* The report fills these in. */
    const char *code;        /* the source line without its comment and indentation; "" when it cannot be read */
    const char *fingerprint; /* stays the same when lines or the checkout move */
} Finding;

/* These copy the strings that they are given. */
Finding *finding_new(RuleId rule, Severity severity, Place place, const char *function, const char *format, ...)
    G_GNUC_PRINTF(5, 6);
Note *finding_add_note(Finding *finding, Place place, const char *format, ...) G_GNUC_PRINTF(3, 4);
void finding_set_help(Finding *finding, const char *format, ...) G_GNUC_PRINTF(2, 3);
void finding_add_edit(Finding *finding, Edit edit);
void finding_add_frame(Finding *finding, GArray **stack, StackFrame frame);
void finding_set_run(Finding *finding, RunContext run);
void finding_free(Finding *finding);

/* A copy of `text` that lives as long as the finding; NULL for NULL. */
const char *finding_keep(Finding *finding, const char *text);
/* The innermost frame of the call behind a cudaguard finding, or NULL. */
const StackFrame *finding_top_frame(const Finding *finding);
/* For formats that need a file: the finding's place, or without debug information the name of its program. */
Place finding_anchor(const Finding *finding);
/* The remedy: the finding's own, or else its rule's. */
const char *finding_help(const Finding *finding);

#define THREE_WAY(a, b) (((a) > (b)) - ((a) < (b)))
int place_compare(Place a, Place b);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Finding, finding_free)

#endif
