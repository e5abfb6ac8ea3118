#include "interposer/launcher/findings.h"

#include "interposer/launcher/source/frames.h"
#include "interposer/launcher/source/subject.h"

enum { TEXT_HELP, TEXT_CALL, TEXT_STATUS, TEXT_FIRST_PART };

struct SentFinding {
    FindingRecord record;
    char *texts[RECORD_MAX_TEXTS]; /* NULL when absent */
    char *test;
    gint64 blamed; /* how many of its occurrences a question has covered */
};

/* The finding itself, or one of its notes. */
typedef struct {
    Backtrace backtrace;
    Place place;
    char *name; /* of its subject; NULL when unknown */
    char *message;
} Part;

SentFinding *sent_finding_new(const Record *record) {
    SentFinding *sent = g_new0(SentFinding, 1);
    sent->record = record->finding;
    for (size_t i = 0; i < RECORD_MAX_TEXTS; i++)
        sent->texts[i] = *record->texts[i] ? g_strdup(record->texts[i]) : NULL;
    return sent;
}

void sent_finding_free(SentFinding *sent) {
    for (size_t i = 0; i < RECORD_MAX_TEXTS; i++)
        g_free(sent->texts[i]);
    g_free(sent->test);
    g_free(sent);
}

bool sent_finding_blame(SentFinding *sent, gint64 occurrences, const char *test) {
    if (occurrences <= sent->blamed)
        return false;
    sent->blamed = occurrences;
    if (!sent->test && *test)
        sent->test = g_strdup(test);
    return true;
}

/* `known_names` helps where a line dereferences several pointers. */
static Part resolve_part(const SentFinding *sent, uint32_t index, GHashTable *stacks, Sources *sources,
                         const GPtrArray *known_names) {
    const char *message = sent->texts[TEXT_FIRST_PART + 2 * index];
    ChannelSubject subject = {sent->texts[TEXT_FIRST_PART + 2 * index + 1], sent->record.parts[index].argument};
    Part part = {.backtrace =
                     backtrace_resolve(g_hash_table_lookup(stacks, GUINT_TO_POINTER(sent->record.parts[index].stack)))};
    part.place = part.backtrace.own.place;
    if (g_strcmp0(part.backtrace.own.module, PYTHON_MODULE) != 0)
        part.name = subject_find(sources_get(sources, part.place.file), subject, known_names, &part.place);
    part.message = subject_fill_in(message ? message : "", part.name);
    return part;
}

static void copy_stack(Finding *finding, GArray **stack, const Backtrace *backtrace) {
    for (guint i = 0; i < backtrace->frames->len; i++)
        finding_add_frame(finding, stack, g_array_index(backtrace->frames, StackFrame, i));
}

Finding *sent_finding_resolve(const SentFinding *sent, RunContext sender, GHashTable *stacks, Sources *sources) {
    const FindingRecord *record = &sent->record;
    Part parts[G_N_ELEMENTS(record->parts)] = {0};
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    for (uint32_t i = record->part_count; i-- > 0;) {
        parts[i] = resolve_part(sent, i, stacks, sources, names);
        if (parts[i].name)
            g_ptr_array_add(names, parts[i].name);
    }
    Finding *finding = finding_new((RuleId)record->rule, (Severity)record->severity, parts[0].place,
                                   parts[0].backtrace.own.function, "%s", parts[0].message);
    if (sent->texts[TEXT_HELP]) {
        g_autofree char *help = subject_fill_in(sent->texts[TEXT_HELP], parts[0].name);
        finding_set_help(finding, "%s", help);
    }
    sender.call = sent->texts[TEXT_CALL];
    sender.status = sent->texts[TEXT_STATUS];
    sender.test = sent->test;
    sender.thread = record->thread;
    sender.device = record->device;
    sender.time_ns = record->time_ns;
    finding_set_run(finding, sender);
    for (uint32_t i = 0; i < record->part_count; i++) {
        GArray **stack =
            i ? &finding_add_note(finding, parts[i].place, "%s", parts[i].message)->stack : &finding->run->stack;
        copy_stack(finding, stack, &parts[i].backtrace);
        backtrace_clear(&parts[i].backtrace);
        g_free(parts[i].message);
    }
    finding->bounds = (Bounds){record->bounds.offset, record->bounds.bytes, record->bounds.object_bytes};
    if (record->other_side && record->other_side <= finding->notes->len)
        g_array_index(finding->notes, Note, record->other_side - 1).is_other_side = true;
    return finding;
}
