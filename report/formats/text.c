/* The compilers' form, which editors parse. A report is a list of blocks, worst first. A block is one finding, or all
 * the unchecked-* findings of one function: old code has thousands of those, and they must not bury an error. */
#include "report/escape.h"
#include "report/files.h"
#include "report/formats/format.h"

enum {
    EXCERPT_BYTES = 200,   /* of a source line */
    FOLDED_LINES = 5,      /* shown in a folded block */
    LISTED_LINES = 20,     /* numbers listed after those */
    ROOMY_FOLDS = 10,      /* with more folded blocks than this, none shows source */
    LISTED_GAPS = 50,      /* in the summary */
    FINDINGS_TO_TALLY = 10 /* with more findings than this, the summary counts them by rule */
};

#define BOLD "1"
#define CARET "1;32"
#define FAINT "2"
static const char *const severity_styles[] = {
    [SEVERITY_NOTE] = "1;36", [SEVERITY_WARNING] = "1;35", [SEVERITY_ERROR] = "1;31"};

typedef struct {
    GString *out;
    const Results *results;
} Printer;

/* Everything that holds users' text goes through here. */
G_GNUC_PRINTF(3, 4) static void print(Printer printer, const char *style, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    bool styled = style && printer.results->color;
    if (styled)
        g_string_append_printf(printer.out, "\033[%sm", style);
    append_visible(printer.out, text, -1);
    if (styled)
        g_string_append(printer.out, "\033[0m");
}

static void end_line(Printer printer) {
    g_string_append_c(printer.out, '\n');
}

static void print_place(Printer printer, const char *style, Place place) {
    print(printer, style, place.line ? place.column ? "%s:%d:%d" : "%s:%d" : "%s", path_shown(place.file), place.line,
          place.column);
}

static void print_heading(Printer printer, Place place, Severity severity) {
    if (place.file)
        print_place(printer, BOLD, place);
    else
        print(printer, BOLD, "%s", tool_name(printer.results->tool));
    print(printer, NULL, ": ");
    print(printer, severity_styles[severity], "%s:", severity_name(severity));
}

/* What takes up as many cells as this text does when shown: `filler`, with tabs left as they are. */
static void append_cells(GString *out, const char *text, size_t length, char filler) {
    g_autoptr(GString) shown = g_string_new(NULL);
    append_visible(shown, text, (gssize)length);
    for (const char *at = shown->str; *at; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        for (int cells = g_unichar_iszerowidth(character) ? 0 : 1 + g_unichar_iswide(character); cells > 0; cells--)
            g_string_append_c(out, character == '\t' ? '\t' : filler);
    }
}

static void print_excerpt(Printer printer, Place place, bool with_caret) {
    SourceLine line = source_line(sources_get(printer.results->sources, place.file), place.line);
    if (!line.text)
        return;
    size_t caret = MIN((size_t)MAX(place.column, 1) - 1, line.length);
    size_t start = caret > EXCERPT_BYTES * 3 / 4 && line.length > EXCERPT_BYTES ? caret - EXCERPT_BYTES / 4 : 0;
    size_t end = MIN(line.length, start + EXCERPT_BYTES);
    size_t margin = printer.out->len;
    g_string_append_printf(printer.out, "%5d", place.line);
    margin = printer.out->len - margin;
    g_string_append(printer.out, start ? " | ..." : " | ");
    append_visible(printer.out, line.text + start, (gssize)(end - start));
    g_string_append(printer.out, end < line.length ? "...\n" : "\n");
    if (!with_caret || !place.column)
        return;
    g_string_append_printf(printer.out, "%*s | %s", (int)margin, "", start ? "   " : "");
    append_cells(printer.out, line.text + start, caret - start, ' ');
    g_autoptr(GString) underline = g_string_new(NULL);
    if (place.end_column > place.column)
        append_cells(underline, line.text + caret, MIN((size_t)place.end_column - 1, end) - caret, '~');
    print(printer, CARET, "^%s", underline->str + (underline->len > 0));
    end_line(printer);
}

/* Below a Python line lie dozens of a framework's frames. The first of each library is enough. */
static bool is_folded(const GArray *stack, guint index) {
    const StackFrame *frame = &g_array_index(stack, StackFrame, index);
    return index && !frame->place.file && g_strcmp0(frame->module, frame[-1].module) == 0 &&
           g_strcmp0(g_array_index(stack, StackFrame, stack->len - 1).module, PYTHON_MODULE) == 0;
}

static void print_stack(Printer printer, const GArray *stack) {
    for (guint i = 0; stack && i < stack->len; i++) {
        const StackFrame *frame = &g_array_index(stack, StackFrame, i);
        if (is_folded(stack, i))
            continue;
        print(printer, NULL, "    #%u %s ", i, frame->function ? frame->function : "??");
        if (frame->place.file)
            print_place(printer, FAINT, frame->place);
        else
            print(printer, FAINT, "(%s+0x%" G_GINT64_MODIFIER "x)", frame->module ? path_name(frame->module) : "??",
                  frame->offset);
        end_line(printer);
    }
}

static void print_call(Printer printer, const RunContext *run, guint64 count) {
    if (run->call) {
        print(printer, NULL, run->status ? "  call: %s = %s" : "  call: %s", run->call, run->status);
        end_line(printer);
    }
    if (run->test) {
        print(printer, NULL, "  test: %s", run->test);
        end_line(printer);
    }
    print(printer, NULL, "  in process %d", run->process);
    if (run->rank >= 0)
        print(printer, NULL, run->host ? " (rank %d on %s)" : " (rank %d)", run->rank, run->host);
    print(printer, NULL, ", thread %d", run->thread);
    if (run->device >= 0)
        print(printer, NULL, ", current device %d", run->device);
    if (count > 1)
        print(printer, NULL, "; seen %" G_GUINT64_FORMAT " times", count);
    end_line(printer);
}

void text_append_call(GString *out, const Finding *finding) {
    print_call((Printer){out, &(Results){0}}, finding->run, finding->count);
}

static void print_help(Printer printer, const Finding *finding) {
    print(printer, CARET, "help:");
    print(printer, NULL, " %s", finding_help(finding));
    end_line(printer);
}

void text_append_finding(GString *out, const Results *results, const Finding *finding) {
    Printer printer = {out, results};
    print_heading(printer, finding->place, finding->severity);
    print(printer, BOLD, " %s", finding->message);
    print(printer, NULL, " [%s]", rule_get(finding->rule)->name);
    end_line(printer);
    print_excerpt(printer, finding->place, true);
    if (finding->run) {
        print_call(printer, finding->run, finding->count);
        print_stack(printer, finding->run->stack);
    }
    for (guint i = 0; i < finding->notes->len; i++) {
        const Note *note = &g_array_index(finding->notes, Note, i);
        print_heading(printer, note->place, SEVERITY_NOTE);
        print(printer, NULL, " %s", note->message);
        end_line(printer);
        print_stack(printer, note->stack);
    }
    print_help(printer, finding);
}

static bool folds(const Finding *finding) {
    return finding->rule == RULE_UNCHECKED_CALL || finding->rule == RULE_UNCHECKED_LAUNCH;
}

static const Finding *finding_at(const GPtrArray *findings, guint index) {
    return findings->pdata[index];
}

static int compare_by_place(const void *a, const void *b) {
    return place_compare((*(Finding *const *)a)->place, (*(Finding *const *)b)->place);
}

static void print_line_numbers(Printer printer, const GPtrArray *block, guint from) {
    guint end = MIN(block->len, from + LISTED_LINES);
    for (guint i = from; i < end; i++)
        print(printer, NULL, i == from ? "%d" : ", %d", finding_at(block, i)->place.line);
    if (end < block->len)
        print(printer, NULL, " and %u more", block->len - end);
    end_line(printer);
}

/* The block comes worst first, and is shown in the order of its lines. */
static void print_folded(Printer printer, GPtrArray *block, bool roomy) {
    const Finding *worst = finding_at(block, 0);
    guint launches = 0;
    for (guint i = 0; i < block->len; i++)
        launches += finding_at(block, i)->rule == RULE_UNCHECKED_LAUNCH;
    guint calls = block->len - launches;
    print_heading(printer, worst->place, worst->severity);
    if (calls)
        print(printer, BOLD, " %u unchecked call%s%s", calls, calls == 1 ? "" : "s", launches ? " and" : "");
    if (launches)
        print(printer, BOLD, " %u unchecked launch%s", launches, launches == 1 ? "" : "es");
    if (worst->function)
        print(printer, BOLD, " in '%s'", worst->function);
    print(printer, NULL, " [%s%s%s]", calls ? rule_get(RULE_UNCHECKED_CALL)->name : "", calls && launches ? "," : "",
          launches ? rule_get(RULE_UNCHECKED_LAUNCH)->name : "");
    end_line(printer);
    g_ptr_array_sort(block, compare_by_place);
    guint shown = roomy ? MIN(block->len, FOLDED_LINES) : 0;
    for (guint i = 0; i < shown; i++)
        if (i == 0 || finding_at(block, i)->place.line != finding_at(block, i - 1)->place.line)
            print_excerpt(printer, finding_at(block, i)->place, false);
    if (shown < block->len && block->len > 1) {
        print(printer, NULL, "      | %sat line%s ", shown ? "and " : "", block->len - shown == 1 ? "" : "s");
        print_line_numbers(printer, block, shown);
    }
}

/* The unchecked-* findings by function: arrays of findings, in the order of their worst. */
static GPtrArray *fold(const GPtrArray *findings) {
    GPtrArray *blocks = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GHashTable) by_function = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < findings->len; i++) {
        const Finding *finding = finding_at(findings, i);
        if (!folds(finding))
            continue;
        char *key = g_strconcat(finding->place.file ? finding->place.file : "", "\n", finding->function, NULL);
        GPtrArray *block = g_hash_table_lookup(by_function, key);
        if (!block) {
            block = g_ptr_array_new();
            g_ptr_array_add(blocks, block);
        }
        g_hash_table_replace(by_function, key, block);
        g_ptr_array_add(block, findings->pdata[i]);
    }
    return blocks;
}

/* Prints the blocks from `next` on that have this severity, and each rule's remedy once after them. */
static guint print_folds(Printer printer, const GPtrArray *blocks, guint next, Severity severity) {
    bool roomy = blocks->len <= ROOMY_FOLDS;
    const Finding *examples[2] = {NULL, NULL};
    for (; next < blocks->len && finding_at(blocks->pdata[next], 0)->severity == severity; next++) {
        GPtrArray *block = blocks->pdata[next];
        if (roomy && block->len == 1) {
            text_append_finding(printer.out, printer.results, finding_at(block, 0));
            continue;
        }
        for (guint i = 0; i < block->len; i++) {
            const Finding **example = &examples[finding_at(block, i)->rule == RULE_UNCHECKED_LAUNCH];
            *example = *example ? *example : finding_at(block, i);
        }
        print_folded(printer, block, roomy);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(examples); i++)
        if (examples[i])
            print_help(printer, examples[i]);
    return next;
}

static void begin_summary_line(Printer printer) {
    print(printer, BOLD, "%s: ", tool_name(printer.results->tool));
}

static void print_rule_tally(Printer printer) {
    const GPtrArray *findings = printer.results->findings;
    guint totals[RULE_COUNT] = {0};
    for (guint i = 0; i < findings->len; i++)
        totals[finding_at(findings, i)->rule]++;
    begin_summary_line(printer);
    for (guint i = 0; i < findings->len; i++) {
        RuleId rule = finding_at(findings, i)->rule;
        if (totals[rule])
            print(printer, NULL, "%s %u %s", i ? "," : "by rule:", totals[rule], rule_get(rule)->name);
        totals[rule] = 0;
    }
    end_line(printer);
}

static void print_gaps(Printer printer, const GPtrArray *gaps) {
    for (guint i = 0; i < MIN(gaps->len, LISTED_GAPS + 1); i++) {
        const Gap *gap = gaps->pdata[i];
        begin_summary_line(printer);
        print(printer, severity_styles[SEVERITY_WARNING], "not checked: ");
        if (i < LISTED_GAPS)
            print(printer, NULL, "%s%s%s", gap->file, *gap->file ? ": " : "", gap->message);
        else
            print(printer, NULL, "%u more, which --format json lists", gaps->len - i);
        end_line(printer);
    }
}

static void print_totals(Printer printer) {
    const Summary *summary = printer.results->summary;
    begin_summary_line(printer);
    for (int severity = SEVERITY_ERROR; severity >= SEVERITY_NOTE; severity--) {
        guint count = results_count(printer.results, (Severity)severity);
        print(printer, count ? severity_styles[severity] : NULL, "%u %s%s", count, severity_name((Severity)severity),
              count == 1 ? "" : "s");
        print(printer, NULL, "%s", severity == SEVERITY_NOTE ? "" : ", ");
    }
    if (summary->suppressed)
        print(printer, NULL, "; %" G_GUINT64_FORMAT " suppressed", summary->suppressed);
    if (summary->baselined)
        print(printer, NULL, "; %" G_GUINT64_FORMAT " in the baseline", summary->baselined);
    if (summary->gaps->len)
        print(printer, severity_styles[SEVERITY_WARNING], "; incomplete");
    end_line(printer);
}

void text_append_summary(GString *out, const Results *results) {
    Printer printer = {out, results};
    const Summary *summary = results->summary;
    print_gaps(printer, summary->gaps);
    if (results->fails_for_gaps) {
        begin_summary_line(printer);
        print(printer, NULL, "what was not checked fails the run, unless --allow-incomplete is given");
        end_line(printer);
    }
    for (guint i = 0; i < summary->remarks->len; i++) {
        begin_summary_line(printer);
        print(printer, NULL, "%s", (const char *)summary->remarks->pdata[i]);
        end_line(printer);
    }
    if (summary->counts->len) {
        begin_summary_line(printer);
        for (guint i = 0; i < summary->counts->len; i++) {
            const Count *count = summary->counts->pdata[i];
            print(printer, NULL, "%s%s: %" G_GUINT64_FORMAT, i ? "; " : "", count->label, count->amount);
        }
        end_line(printer);
    }
    if (results->findings->len > FINDINGS_TO_TALLY)
        print_rule_tally(printer);
    print_totals(printer);
}

void format_text(GString *out, const Results *results) {
    g_autoptr(GPtrArray) blocks = fold(results->findings);
    guint next = 0, next_block = 0;
    for (int severity = SEVERITY_ERROR; severity >= SEVERITY_NOTE; severity--) {
        for (; next < results->findings->len && (int)finding_at(results->findings, next)->severity == severity; next++)
            if (!folds(finding_at(results->findings, next)))
                text_append_finding(out, results, finding_at(results->findings, next));
        next_block = print_folds((Printer){out, results}, blocks, next_block, (Severity)severity);
    }
    text_append_summary(out, results);
}
