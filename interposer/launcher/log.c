#include "interposer/launcher/log.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

enum {
    CHUNK_BYTES = 1 << 16,
    MAX_RECORD_BYTES = sizeof(Record) + RECORD_MAX_TEXTS * (RECORD_TEXT_BYTES + 1),
};

static const size_t body_sizes[] = {[RECORD_START] = sizeof(StartRecord),
                                    [RECORD_MODULE] = sizeof(ModuleRecord),
                                    [RECORD_STACK] = sizeof(StackRecord),
                                    [RECORD_FINDING] = sizeof(FindingRecord),
                                    [RECORD_CALL] = sizeof(CallRecord),
                                    [RECORD_GAP] = 0,
                                    [RECORD_REMARK] = 0,
                                    [RECORD_PROGRESS] = sizeof(ProgressRecord),
                                    [RECORD_QUESTION] = sizeof(QuestionRecord),
                                    [RECORD_DRIVER_OPENER] = 0};

void log_init(Log *log, int file) {
    *log = (Log){.file = file, .buffer = g_byte_array_new()};
}

void log_clear(Log *log) {
    g_byte_array_unref(log->buffer);
}

/* What has been read is given back to the file system, so a long trace does not fill it. */
static bool buffer_at_least(Log *log, size_t size) {
    while (log->buffer->len - log->position < size) {
        guint8 chunk[CHUNK_BYTES];
        ssize_t count = pread(log->file, chunk, sizeof chunk, log->offset);
        if (count <= 0)
            return false;
        off_t first = log->offset / CHUNK_BYTES * CHUNK_BYTES;
        log->offset += count;
        if (log->offset >= first + CHUNK_BYTES)
            (void)fallocate(log->file, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, first, CHUNK_BYTES);
        g_byte_array_remove_range(log->buffer, 0, (guint)log->position);
        g_byte_array_append(log->buffer, chunk, (guint)count);
        log->position = 0;
    }
    return true;
}

static bool header_is_sound(const RecordHeader *header) {
    return header->magic == RECORD_MAGIC && header->type < G_N_ELEMENTS(body_sizes) &&
           header->size >= sizeof *header + body_sizes[header->type] && header->size <= MAX_RECORD_BYTES;
}

static bool body_is_sound(const Record *record) {
    const FindingRecord *finding = &record->finding;
    if (record->header.type == RECORD_FINDING)
        return finding->slot < BOARD_FINDINGS && finding->rule < RULE_COUNT && finding->severity <= SEVERITY_ERROR &&
               finding->thread_slot < BOARD_THREADS && finding->part_count >= 1 &&
               finding->part_count <= G_N_ELEMENTS(finding->parts);
    return record->header.type != RECORD_STACK || record->stack.depth <= STACK_DEPTH;
}

static bool unpack(const char *bytes, Record *record) {
    const char *text = bytes + sizeof record->header + body_sizes[record->header.type],
               *end = bytes + record->header.size;
    memcpy(&record->stack, bytes + sizeof record->header, body_sizes[record->header.type]);
    if (text < end && end[-1])
        return false;
    for (size_t i = 0; i < RECORD_MAX_TEXTS; i++) {
        record->texts[i] = text < end ? text : "";
        text += text < end ? strlen(text) + 1 : 0;
    }
    return body_is_sound(record);
}

/* After damage, reading goes on at the next thing that looks like a record. */
bool log_next(Log *log, Record *record) {
    for (; buffer_at_least(log, sizeof record->header); log->position++) {
        memcpy(&record->header, log->buffer->data + log->position, sizeof record->header);
        if (header_is_sound(&record->header)) {
            if (!buffer_at_least(log, record->header.size))
                return false;
            if (unpack((const char *)log->buffer->data + log->position, record)) {
                log->position += record->header.size;
                return true;
            }
        }
        log->is_damaged = true;
    }
    return false;
}

bool log_lost_records(const Log *log) {
    return log->is_damaged || log->position < log->buffer->len;
}
