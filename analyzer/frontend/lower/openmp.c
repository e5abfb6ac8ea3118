/* OpenMP's parallel regions, and offloading with it or OpenACC. With -fopenmp libclang hides their code, so the pragmas
 * are found in the text. */
#include "analyzer/frontend/lower/lower.h"

#include <string.h>

/* Stands after `#pragma FAMILY`, or at the end. */
static Lexer scan_pragma(const SourceFile *file, uint32_t hash, const char *family) {
    Lexer s = lexer_start(file->text, hash + 1, lexer_start(file->text, hash, file->size).end);
    return lexer_accept(&s, "pragma") && lexer_accept(&s, family) ? s : lexer_start("", 0, 0);
}

/* These count as regions of one thread. */
static bool runs_once(const Lexer *s) {
    return lexer_is(s, "master") || lexer_is(s, "masked") || lexer_is(s, "single");
}

static bool opens_region(Lexer s) {
    return lexer_is(&s, "parallel") || runs_once(&s);
}

static bool offloads(const SourceFile *file, uint32_t hash) {
    Lexer omp = scan_pragma(file, hash, "omp");
    return lexer_is(&omp, "target") || scan_pragma(file, hash, "acc").kind != TOKEN_END;
}

static void find_pragmas(Translation *t, SourceFile *file) {
    file->parallel_pragmas = g_hash_table_new(NULL, NULL);
    if (!memmem(file->text, file->size, "pragma", strlen("pragma")))
        return;
    uint32_t pending = 0;
    for (Lexer s = lexer_start(file->text, 0, file->size); s.kind != TOKEN_END; lexer_advance(&s)) {
        if (s.kind == TOKEN_DIRECTIVE && !pending &&
            (opens_region(scan_pragma(file, s.begin, "omp")) || offloads(file, s.begin)) &&
            !source_is_skipped(t, file, s.begin))
            pending = s.begin;
        if (s.kind != TOKEN_DIRECTIVE && pending) {
            g_hash_table_insert(file->parallel_pragmas, GUINT_TO_POINTER(s.begin), GUINT_TO_POINTER(pending));
            pending = 0;
        }
    }
}

static IrOperand thread_count(Lowering *l, Lexer s) {
    if (runs_once(&s))
        return integer_operand(1);
    while (s.kind != TOKEN_END && !lexer_is(&s, "num_threads"))
        lexer_advance(&s);
    if (!lexer_accept(&s, "num_threads") || !lexer_accept(&s, "("))
        return NO_OPERAND;
    const char *word = lexer_word(&s);
    bool is_number = s.kind == TOKEN_LITERAL;
    lexer_advance(&s);
    if (!lexer_is(&s, ")"))
        return UNKNOWN_OPERAND;
    if (is_number)
        return integer_operand(g_ascii_strtoll(word, NULL, 0));
    for (guint i = l->locals->len; i > 0; i--) {
        const IrLocal *local = &g_array_index(l->locals, IrLocal, i - 1);
        if (local->name == word && local->type->kind == IR_TYPE_INTEGER)
            return emit_load(l, local_operand(i - 1), local->type);
    }
    return UNKNOWN_OPERAND;
}

bool lower_pragmas(Lowering *l, Node *statement) {
    const Span *span = node_span(l->t, statement);
    if (!span->file || (statement->parent && node_span(l->t, statement->parent)->begin == span->begin))
        return false;
    if (!span->file->parallel_pragmas)
        find_pragmas(l->t, span->file);
    uint32_t pragma =
        GPOINTER_TO_UINT(g_hash_table_lookup(span->file->parallel_pragmas, GUINT_TO_POINTER(span->begin)));
    if (!pragma)
        return false;
    uint32_t region = 0;
    for (Lexer s = lexer_start(span->file->text, pragma, span->begin); s.kind != TOKEN_END; lexer_advance(&s)) {
        if (source_is_skipped(l->t, span->file, s.begin))
            continue;
        /* Clauses such as deviceptr and use_device change where a pointer may be used. */
        if (offloads(span->file, s.begin))
            forget_named_variables(l, span->file, s.begin + 1, s.end);
        else if (opens_region(scan_pragma(span->file, s.begin, "omp")))
            region = s.begin;
    }
    if (!region)
        return false;
    emit(l, (IrInstruction){.opcode = IR_PARALLEL_BEGIN, .a = thread_count(l, scan_pragma(span->file, region, "omp"))});
    cleanup_push(l, (Cleanup){.kind = CLEANUP_PARALLEL});
    return true;
}
