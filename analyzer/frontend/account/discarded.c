/* The last net: a call of CUDA that the text holds and the preprocessor kept, but of which nothing was lowered. */
#include "analyzer/frontend/account/account.h"
#include "analyzer/text/cuda_names.h"

/* A launch is located at its kernel's name, which may stand some lines above its brackets. */
enum { LINES_OF_A_NAME = 4 };

static GHashTable *lowered_lines(const IrUnit *unit, const char *file) {
    GHashTable *lines = g_hash_table_new(NULL, NULL);
    for (uint32_t f = 0; f < unit->function_count; f++) {
        const IrFunction *function = unit->functions[f];

        FOR_EACH_INSTRUCTION (at, function)
            if (at->location.file == file &&
                (at->opcode == IR_CALL || at->opcode == IR_LAUNCH || at->opcode == IR_OPAQUE))
                g_hash_table_add(lines, GUINT_TO_POINTER(at->location.line));
    }
    return lines;
}

static bool is_accounted_for(const Translation *t, GHashTable *lowered, IrLocation place, bool is_launch) {
    for (uint32_t above = 0; above < (is_launch ? LINES_OF_A_NAME : 1); above++)
        if (g_hash_table_contains(lowered, GUINT_TO_POINTER(place.line - above)))
            return true;
    for (guint i = 0; i < t->unread->len; i++)
        if (ir_unread_holds(&g_array_index(t->unread, IrUnread, i), place.file, place.line))
            return true;
    return false;
}

/* After a word, other than these, the name is being declared. */
static bool may_begin_call(const Lexer *previous) {
    return previous->kind != TOKEN_WORD || LEXER_IS_ANY(previous, "return", "else", "do");
}

void discarded_add_calls(Translation *t, const GPtrArray *files) {
    if (ir_unit_loses_code(t->unit)) /* which is a gap already, and explains what is missing */
        return;
    for (guint f = 0; f < files->len; f++) {
        SourceFile *file = files->pdata[f];
        if (!source_mentions_cuda(file))
            continue;
        g_autoptr(GHashTable) lowered = lowered_lines(t->unit, file->path);
        Lexer previous = {0};
        for (Lexer s = lexer_start(file->text, 0, file->size); s.kind != TOKEN_END; previous = s, lexer_advance(&s)) {
            bool is_launch = token_opens_launch(&s);
            if (!token_uses_cuda(&s) || !(is_launch || may_begin_call(&previous)) ||
                source_is_skipped(t, file, s.begin))
                continue;
            IrLocation place = source_location_at(t, file, s.begin);
            if (!is_accounted_for(t, lowered, place, is_launch))
                g_array_append_vals(
                    t->unread,
                    &(IrUnread){.is_discarded = true,
                                .location = place,
                                .last_line = place.line,
                                .name = is_launch ? g_intern_static_string("a launch") : lexer_word(&s)},
                    1);
        }
    }
}
