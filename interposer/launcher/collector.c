/* Findings wait as they were sent until the run is over: only then is it known how often each happened, and whether it
 * was taken back. Modules are opened at once, in case a test runner deletes them. */
#include "interposer/launcher/collector.h"

#include "interposer/launcher/coverage.h"
#include "interposer/launcher/findings.h"
#include "interposer/launcher/log.h"
#include "interposer/launcher/progress.h"
#include "interposer/launcher/source/frames.h"
#include "interposer/launcher/source/sent_frames.h"

enum { RECORDS_IN_A_POLL = 20000 };

typedef struct {
    int id;
    int rank;
    GHashTable *places;   /* StackId -> Place, for the trace */
    GHashTable *modules;  /* number -> Module */
    GHashTable *stacks;   /* StackId -> GArray of Address */
    GHashTable *findings; /* slot -> SentFinding */
    GPtrArray *sent_frames;
    GPtrArray *runtimes; /* the paths of those that opened the driver unseen */
} Process;

typedef struct {
    uint32_t board;
    FindingRecord record;
    gint64 since;
} Suspect;

struct Collector {
    const Folder *folder;
    Report *report;
    Trace *trace;
    Log log;
    Symbols *symbols;
    Coverage *coverage;
    Kernels *kernels;
    GHashTable *processes; /* board -> Process */
    GArray *suspects;      /* of Suspect: threads that may be deadlocked */
};

static void process_free(Process *process) {
    g_hash_table_unref(process->places);
    g_hash_table_unref(process->modules);
    g_hash_table_unref(process->stacks);
    g_hash_table_unref(process->findings);
    g_ptr_array_unref(process->sent_frames);
    g_ptr_array_unref(process->runtimes);
    g_free(process);
}

static Process *get_process(Collector *collector, uint32_t number) {
    Process *process = g_hash_table_lookup(collector->processes, GUINT_TO_POINTER(number));
    if (process)
        return process;
    g_autofree Board *board = folder_read_board(collector->folder, number);
    process = g_new(Process, 1);
    *process = (Process){.id = board ? board->process : 0,
                         .rank = board ? board->rank : -1,
                         .places = g_hash_table_new_full(NULL, NULL, NULL, g_free),
                         .modules = g_hash_table_new(NULL, NULL),
                         .sent_frames = sent_frames_new(),
                         .runtimes = g_ptr_array_new_with_free_func(g_free),
                         .stacks = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref),
                         .findings = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)sent_finding_free)};
    g_hash_table_insert(collector->processes, GUINT_TO_POINTER(number), process);
    return process;
}

Collector *collector_new(const Folder *folder, Report *report, Trace *trace, const char *program) {
    Collector *collector = g_new(Collector, 1);
    *collector = (Collector){.folder = folder,
                             .report = report,
                             .trace = trace,
                             .symbols = symbols_new(),
                             .kernels = kernels_new(),
                             .coverage = coverage_new(folder->run, report),
                             .processes = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)process_free),
                             .suspects = g_array_new(false, false, sizeof(Suspect))};
    log_init(&collector->log, folder->log);
    coverage_add_first_program(collector->coverage, program);
    return collector;
}

void collector_free(Collector *collector) {
    log_clear(&collector->log);
    g_hash_table_unref(collector->processes);
    g_array_unref(collector->suspects);
    coverage_free(collector->coverage);
    kernels_free(collector->kernels);
    symbols_free(collector->symbols);
    g_free(collector);
}

static void take_module(Collector *collector, Process *process, const Record *record) {
    Module *module =
        symbols_open(collector->symbols, record->texts[0], record->module.size, record->module.modified_ns);
    g_hash_table_insert(process->modules, GUINT_TO_POINTER(record->module.module), module);
}

static void take_stack(Process *process, const StackRecord *record, const char *text) {
    GArray *stack = g_array_sized_new(false, false, sizeof(Address), record->depth);
    sent_frames_read(process->sent_frames, text, record->is_python, stack);
    for (uint32_t i = 0; i < record->depth; i++) {
        Address address = {g_hash_table_lookup(process->modules, GUINT_TO_POINTER(record->frames[i].module)),
                           (guint64)record->frames[i].address - 1, NULL, NULL};
        g_array_append_val(stack, address);
    }
    const GArray *outer = g_hash_table_lookup(process->stacks, GUINT_TO_POINTER(record->outer));
    if (outer)
        g_array_append_vals(stack, outer->data, outer->len);
    g_hash_table_insert(process->stacks, GUINT_TO_POINTER(record->stack), stack);
}

static void take_finding(Collector *collector, Process *process, const Record *record) {
    g_hash_table_insert(process->findings, GUINT_TO_POINTER(record->finding.slot), sent_finding_new(record));
    Suspect suspect = {record->header.board, record->finding, g_get_monotonic_time()};
    if (record->finding.deadlocks)
        g_array_append_val(collector->suspects, suspect);
}

static Place place_of(const Process *process, StackId stack) {
    Place *place = g_hash_table_lookup(process->places, GUINT_TO_POINTER(stack));
    if (!place) {
        g_auto(Backtrace) backtrace = backtrace_resolve(g_hash_table_lookup(process->stacks, GUINT_TO_POINTER(stack)));
        place = g_memdup2(&backtrace.own.place, sizeof *place);
        g_hash_table_insert(process->places, GUINT_TO_POINTER(stack), place);
    }
    return *place;
}

static void take_call(Collector *collector, const Process *process, const Record *record) {
    const CallRecord *sent = &record->call;
    TimelineCall call = {sent->time_ns, process->id, sent->thread, sent->device, sent->stream, record->texts[0]};
    report_add_timeline_call(collector->report, call);
    if (collector->trace)
        trace_write(collector->trace, &call, process->rank, record->texts[1], place_of(process, sent->stack));
}

static Finding *resolve(const Collector *collector, const Process *process, const SentFinding *sent, Sources *sources) {
    RunContext sender = {.host = collector->folder->run->host, .process = process->id, .rank = process->rank};
    return sent_finding_resolve(sent, sender, process->stacks, sources);
}

static void answer(Collector *collector, const Process *process, const Record *record) {
    g_autofree Board *board = folder_read_board(collector->folder, record->header.board);
    g_autoptr(GString) verdict = g_string_new(NULL);
    g_autoptr(Sources) sources = sources_new();
    const char *test = record->texts[0];
    for (uint32_t slot = 0; board && slot < BOARD_FINDINGS; slot++) {
        SentFinding *sent = g_hash_table_lookup(process->findings, GUINT_TO_POINTER(slot));
        if (sent && sent_finding_blame(sent, board->occurrences[slot], test) && *test) {
            g_autoptr(Finding) finding = resolve(collector, process, sent, sources);
            finding->run->test = NULL;
            report_append_if_failing(collector->report, finding, verdict);
        }
    }
    folder_answer(collector->folder, record->header.board, record->question.number, verdict->str);
}

static void take(Collector *collector, const Record *record) {
    Process *process = get_process(collector, record->header.board);
    switch ((RecordType)record->header.type) {
    case RECORD_START: coverage_add_program(collector->coverage, &record->start, record->texts[0]); break;
    case RECORD_DRIVER_OPENER:
        if (coverage_is_runtime(collector->coverage, record->texts[0]))
            g_ptr_array_add(process->runtimes, g_strdup(record->texts[0]));
        break;
    case RECORD_MODULE: take_module(collector, process, record); break;
    case RECORD_STACK: take_stack(process, &record->stack, record->texts[0]); break;
    case RECORD_FINDING: take_finding(collector, process, record); break;
    case RECORD_CALL: take_call(collector, process, record); break;
    case RECORD_PROGRESS:
        kernels_take_progress(collector->kernels, process->id, &record->progress, record->texts[0]);
        break;
    case RECORD_QUESTION: answer(collector, process, record); break;
    case RECORD_GAP: report_add_gap(collector->report, NULL, "%s", record->texts[0]); break;
    case RECORD_REMARK: report_add_remark(collector->report, "%s", record->texts[0]); break;
    }
}

bool collector_poll(Collector *collector) {
    Record record;
    int count = 0;
    for (; count < RECORDS_IN_A_POLL && log_next(&collector->log, &record); count++)
        take(collector, &record);
    if (collector->trace)
        trace_flush(collector->trace);
    return count == RECORDS_IN_A_POLL;
}

static Whereabouts whereabouts_of(const Board *board, const ThreadSlot *slot) {
    const ApiFunction *function = api_at(slot->whereabouts - THREAD_IN_FIRST_ROW);
    return (Whereabouts){board->process, slot->thread, function ? function->name : "a CUDA call"};
}

/* The finding may have been sent just before the call was counted. */
static bool is_stuck(const Board *board, const FindingRecord *record) {
    const ThreadSlot *slot = &board->threads[record->thread_slot];
    return slot->whereabouts != THREAD_OUTSIDE && slot->counters[COUNTER_CALLS] - record->calls_made <= 1 &&
           board->occurrences[record->slot] != 0;
}

bool collector_find_deadlock(Collector *collector, gint64 microseconds, Whereabouts *stuck) {
    while (collector->suspects->len) {
        Suspect oldest = g_array_index(collector->suspects, Suspect, 0);
        if (g_get_monotonic_time() - oldest.since < microseconds)
            break;
        g_array_remove_index(collector->suspects, 0);
        g_autofree Board *board = folder_read_board(collector->folder, oldest.board);
        if (board && is_stuck(board, &oldest.record)) {
            *stuck = whereabouts_of(board, &board->threads[oldest.record.thread_slot]);
            return true;
        }
    }
    return false;
}

GArray *collector_whereabouts(const Collector *collector) {
    GArray *all = g_array_new(false, false, sizeof(Whereabouts));
    for (uint32_t number = 1; number <= collector->folder->run->boards; number++) {
        g_autofree Board *board = folder_read_board(collector->folder, number);
        for (int i = 0; board && i < BOARD_THREADS; i++) {
            Whereabouts thread = whereabouts_of(board, &board->threads[i]);
            if (board->threads[i].whereabouts != THREAD_OUTSIDE)
                g_array_append_val(all, thread);
        }
    }
    return all;
}

void collector_name_running_kernels(Collector *collector) {
    while (collector_poll(collector))
        continue;
    kernels_name_running(collector->kernels, collector->report);
}

static void report_findings(Collector *collector, const Process *process, const Board *board, Sources *sources) {
    for (uint32_t slot = 0; slot < BOARD_FINDINGS && g_hash_table_size(process->findings); slot++) {
        const SentFinding *sent = g_hash_table_lookup(process->findings, GUINT_TO_POINTER(slot));
        if (!sent || board->occurrences[slot] <= 0)
            continue;
        Finding *finding = resolve(collector, process, sent, sources);
        finding->count = (guint64)board->occurrences[slot];
        if (!finding->place.line && finding->severity > SEVERITY_NOTE)
            report_add_remark(collector->report, "compile with -g to see source lines");
        report_add(collector->report, finding);
    }
}

guint64 collector_finish(Collector *collector) {
    const RunFile *run = collector->folder->run;
    while (collector_poll(collector))
        continue;
    g_autoptr(Sources) sources = sources_new();
    bool has_lost = run->lost || log_lost_records(&collector->log);
    for (uint32_t number = 1, count = run->boards; number <= count; number++) {
        g_autofree Board *board = folder_read_board(collector->folder, number);
        const Process *process = g_hash_table_lookup(collector->processes, GUINT_TO_POINTER(number));
        if (board)
            coverage_add_board(collector->coverage, board, process ? process->runtimes : NULL);
        if (board && process)
            report_findings(collector, process, board, sources);
        has_lost |= process && !board;
    }
    if (has_lost || !g_file_test(collector->folder->path, G_FILE_TEST_IS_DIR))
        report_add_gap(collector->report, NULL,
                       "some processes, which could not report: they ran as another user or out of file descriptors, "
                       "or %s was full or emptied",
                       g_get_tmp_dir());
    return coverage_finish(collector->coverage);
}
