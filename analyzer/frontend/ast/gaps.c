#include "analyzer/frontend/ast/gaps.h"

#include <string.h>

#define ERROR_AT(t, index) (&g_array_index((t)->errors, ParseError, index))

static int compare_places(const SourceFile *a, uint32_t a_offset, const SourceFile *b, uint32_t b_offset) {
    if (a != b)
        return g_strcmp0(a ? a->path : NULL, b ? b->path : NULL);
    return (a_offset > b_offset) - (a_offset < b_offset);
}

static int compare_errors(const void *first, const void *second) {
    const ParseError *a = first, *b = second;
    return compare_places(a->file, a->offset, b->file, b->offset);
}

static const char *missing_header(const char *message) {
    const char *end = strstr(message, "' file not found");
    /* With more words after these, clang found the file beside its includer and went on. */
    bool is_missing = end && message[0] == '\'' && !strstr(end, "use \"quotes\"");
    return is_missing ? intern_format("%.*s", (int)(end - message - 1), message + 1) : NULL;
}

static ParseError read_error(Translation *t, CXDiagnostic diagnostic) {
    CXSourceLocation place = clang_getDiagnosticLocation(diagnostic);
    Span span = span_of_range(t, clang_getRange(place, place));
    unsigned use;
    CXFile user;
    clang_getExpansionLocation(place, &user, NULL, NULL, &use);
    bool is_library = !user || clang_Location_isInSystemHeader(clang_getLocationForOffset(t->clang, user, use));
    ParseError error = {.file = is_library ? NULL : span.file,
                        .offset = span.begin,
                        .location = span.location,
                        .message = intern_clang(clang_getDiagnosticSpelling(diagnostic))};
    error.missing_header = missing_header(error.message);
    if (!error.location.file)
        error.location.file = t->unit->file;
    /* A directive costs no code by itself. */
    const char *category = intern_clang(clang_getDiagnosticCategoryText(diagnostic));
    error.is_in_declaration = is_library || strstr(category, "Preprocessor");
    return error;
}

void gaps_read_errors(Translation *t) {
    CXDiagnosticSet diagnostics = clang_getDiagnosticSetFromTU(t->clang);
    for (unsigned i = 0, count = clang_getNumDiagnosticsInSet(diagnostics); i < count; i++) {
        CXDiagnostic diagnostic = clang_getDiagnosticInSet(diagnostics, i);
        if (clang_getDiagnosticSeverity(diagnostic) >= CXDiagnostic_Error) {
            ParseError error = read_error(t, diagnostic);
            g_array_append_val(t->errors, error);
        }
        clang_disposeDiagnostic(diagnostic);
    }
    clang_disposeDiagnosticSet(diagnostics);
    g_array_sort(t->errors, compare_errors);
}

guint gaps_first_error(const Translation *t, const SourceFile *file, uint32_t offset) {
    guint low = 0, high = t->errors->len;
    while (low < high) {
        guint middle = low + (high - low) / 2;
        if (compare_places(ERROR_AT(t, middle)->file, ERROR_AT(t, middle)->offset, file, offset) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

void gaps_note_declaration(Translation *t, CXCursor declaration) {
    if (!t->errors->len)
        return;
    Span span = span_of_range(t, clang_getCursorExtent(declaration));
    for (guint i = gaps_first_error(t, span.file, span.begin);
         i < t->errors->len && ERROR_AT(t, i)->file == span.file && ERROR_AT(t, i)->offset <= span.end; i++)
        ERROR_AT(t, i)->is_in_declaration = true;
}

/* Keeps one gap for each line. */
static void add_gap(GArray *gaps, GHashTable *lines, IrGap gap) {
    const char *line = intern_format("%s:%u", gap.location.file, gap.location.line);
    guint known = GPOINTER_TO_UINT(g_hash_table_lookup(lines, line));
    if (known) {
        g_array_index(gaps, IrGap, known - 1).loses_code |= gap.loses_code;
        return;
    }
    g_array_append_val(gaps, gap);
    g_hash_table_insert(lines, (void *)line, GUINT_TO_POINTER(gaps->len));
}

void gaps_finish(Translation *t) {
    g_autoptr(GArray) gaps = g_array_new(false, false, sizeof(IrGap));
    g_autoptr(GHashTable) lines = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < t->errors->len; i++) {
        const ParseError *error = ERROR_AT(t, i);
        bool loses_code = error->missing_header ? t->losses->len > 0 : error->loses_code || !error->is_in_declaration;
        add_gap(gaps, lines, (IrGap){error->location, error->missing_header, error->message, loses_code});
    }
    const char *message = g_intern_static_string("it uses a declaration that did not parse");
    for (guint i = 0; i < t->losses->len; i++)
        add_gap(gaps, lines, (IrGap){g_array_index(t->losses, IrLocation, i), NULL, message, true});

    t->unit->gaps = ir_duplicate(t->unit, gaps->data, gaps->len, sizeof(IrGap));
    t->unit->gap_count = gaps->len;
}
