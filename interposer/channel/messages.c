/* Findings, lines for the summary, and traced calls. A finding's text is sent once; its repeats, and its withdrawal,
 * only change a number on the board. */
#include "interposer/channel/run.h"

#include <stdarg.h>
#include <stdio.h>
#include <time.h>

enum { SLOT_BITS = 14, MAX_PROBES = 256, REMEMBERED_LINES = 1024, LINE_BYTES = 1024 };
_Static_assert(BOARD_FINDINGS < 1 << SLOT_BITS, "a finding's id holds its slot plus one");

/* So low that no number of repeats brings it back. */
static const int64_t superseded = INT64_MIN / 2;

static atomic_bool has_news; /* since the last question */

/* The board's number makes an id from before a fork harmless. */
static FindingId finding_id(const Attachment *attachment, int slot) {
    return attachment->number << SLOT_BITS | (FindingId)(slot + 1);
}

static _Atomic int64_t *occurrences_of(const Attachment *attachment, FindingId id) {
    int slot = (int)(id & ((1 << SLOT_BITS) - 1)) - 1;
    bool is_ours = slot >= 0 && slot < BOARD_FINDINGS && id == finding_id(attachment, slot);
    return is_ours ? &attachment->board->occurrences[slot] : NULL;
}

static int find_slot(Attachment *attachment, RuleId rule, Severity severity, StackId stack, bool claim) {
    uint64_t key = (uint64_t)stack << 32 | (uint64_t)rule << 8 | (severity + 1), hash = hash_word(0, key);
    for (int probe = 0; probe < MAX_PROBES; probe++) {
        int slot = (int)((hash + (uint64_t)probe) % BOARD_FINDINGS);
        uint64_t found = attachment->finding_keys[slot];
        if (!found && !claim)
            return -1;
        if ((!found && atomic_compare_exchange_strong(&attachment->finding_keys[slot], &found, key)) || found == key)
            return slot;
    }
    return -1;
}

FindingId channel_repeat(RuleId rule, Severity severity, StackId stack) {
    Attachment *attachment = run_attach();
    int slot = attachment ? find_slot(attachment, rule, severity, stack, false) : -1;
    if (slot < 0 || attachment->board->occurrences[slot] == 0)
        return 0;
    attachment->board->occurrences[slot]++;
    has_news = true;
    return finding_id(attachment, slot);
}

static void write_finding(const Attachment *attachment, int slot, const ChannelFinding *finding) {
    const ThreadSlot *sender = thread_slot();
    for (int i = 0; finding->deadlocks && finding->thread && i < BOARD_THREADS; i++)
        if (attachment->board->threads[i].thread == finding->thread)
            sender = &attachment->board->threads[i];
    FindingRecord record = {.slot = (uint32_t)slot,
                            .rule = finding->rule,
                            .severity = finding->severity,
                            .thread = finding->thread ? finding->thread : channel_thread(),
                            .device = finding->device,
                            .deadlocks = finding->deadlocks,
                            .time_ns = finding->time_ns ? finding->time_ns : channel_now(),
                            .calls_made = sender->counters[COUNTER_CALLS],
                            .bounds = finding->bounds,
                            .other_side = finding->other_side,
                            .thread_slot = (uint32_t)(sender - attachment->board->threads)};
    const char *texts[RECORD_MAX_TEXTS] = {finding->help, finding->call, finding->status};
    size_t text_count = 3;
    const ChannelNote whole = {finding->message, finding->stack, finding->subject};
    for (int i = 0; i <= CHANNEL_MAX_NOTES && (i == 0 || finding->notes[i - 1].message); i++) {
        const ChannelNote *part = i ? &finding->notes[i - 1] : &whole;
        stack_send(attachment, part->stack);
        record.parts[i].stack = part->stack;
        record.parts[i].argument = part->subject.argument;
        record.part_count++;
        texts[text_count++] = part->message;
        texts[text_count++] = part->subject.function;
    }
    run_append(RECORD_FINDING, attachment->number, &record, sizeof record, texts, text_count);
}

FindingId channel_send(const ChannelFinding *finding) {
    Attachment *attachment = run_attach();
    if (!attachment)
        return 0;
    int slot = find_slot(attachment, finding->rule, finding->severity, finding->stack, true);
    if (slot < 0) {
        channel_gap("a process had findings at about %d different stacks, and further ones were dropped",
                    BOARD_FINDINGS);
        return 0;
    }
    _Atomic int64_t *own = &attachment->board->occurrences[slot];
    _Atomic int64_t *replaced = occurrences_of(attachment, finding->supersedes);
    if (*own == 0 || replaced == own)
        write_finding(attachment, slot, finding);
    if (replaced == own)
        *own = 0;
    *own += finding->count ? (int64_t)finding->count : 1;
    if (replaced && replaced != own)
        *replaced = superseded;
    has_news = true;
    return finding_id(attachment, slot);
}

void channel_withdraw(FindingId finding) {
    const Attachment *attachment = finding ? run_attach() : NULL;
    _Atomic int64_t *occurrences = attachment ? occurrences_of(attachment, finding) : NULL;
    if (occurrences)
        --*occurrences;
}

/* The first answer may take the launcher many seconds, to read a framework's symbols. */
const char *channel_ask_verdict(const char *test) {
    enum { PATIENCE_MILLISECONDS = 120000 };
    static _Atomic uint32_t questions;
    KEEP_ERRNO;
    const Attachment *attachment = atomic_exchange(&has_news, false) ? run_attach() : NULL;
    QuestionRecord question = {++questions};
    if (!attachment || !run_append(RECORD_QUESTION, attachment->number, &question, sizeof question, &test, 1))
        return "";
    for (int waited = 0; waited < PATIENCE_MILLISECONDS && kill(run_file()->launcher, 0) == 0; waited++) {
        if (attachment->board->answered == question.number)
            return attachment->board->verdict;
        nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
    }
    return "";
}

/* The launcher drops repeats; remembering recent lines only keeps a loop from filling the log. */
static void send_line(RecordType type, const char *format, va_list arguments) {
    static _Atomic uint64_t remembered[REMEMBERED_LINES];
    KEEP_ERRNO;
    const Attachment *attachment = run_attach();
    if (!attachment)
        return;
    char line[LINE_BYTES];
    (void)vsnprintf(line, sizeof line, format, arguments);
    uint64_t hash = hash_word(hash_text(line), type);
    if (atomic_exchange(&remembered[hash % REMEMBERED_LINES], hash) != hash)
        run_append(type, attachment->number, NULL, 0, (const char *[]){line}, 1);
}

void channel_gap(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    send_line(RECORD_GAP, format, arguments);
    va_end(arguments);
}

void channel_remark(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    send_line(RECORD_REMARK, format, arguments);
    va_end(arguments);
}

void channel_progress(const char *symbol, uint64_t done, uint64_t blocks, uint64_t milliseconds) {
    const Attachment *attachment = run_attach();
    if (attachment)
        run_append(RECORD_PROGRESS, attachment->number, &(ProgressRecord){done, blocks, milliseconds},
                   sizeof(ProgressRecord), &symbol, 1);
}

void channel_trace(const ChannelCall *call) {
    const Attachment *attachment = run_attach();
    if (!attachment)
        return;
    stack_send(attachment, call->stack);
    CallRecord record = {.time_ns = call->time_ns ? call->time_ns : channel_now(),
                         .stream = call->stream,
                         .thread = channel_thread(),
                         .device = call->device,
                         .stack = call->stack};
    run_append(RECORD_CALL, attachment->number, &record, sizeof record, (const char *[]){call->call, call->status}, 2);
}
