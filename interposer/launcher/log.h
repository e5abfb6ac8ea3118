/* Reads the records that guarded processes append. A program with a wild pointer may have damaged them. */
#ifndef INTERPOSER_LAUNCHER_LOG_H
#define INTERPOSER_LAUNCHER_LOG_H

#include "interposer/channel/protocol.h"

#include <glib.h>

typedef struct {
    RecordHeader header;
    union {
        StartRecord start;
        ModuleRecord module;
        StackRecord stack;
        FindingRecord finding;
        CallRecord call;
        ProgressRecord progress;
        QuestionRecord question;
    };
    const char *texts[RECORD_MAX_TEXTS]; /* "" when absent; they last until the next record is read */
} Record;

typedef struct {
    int file;
    off_t offset; /* of the first byte not yet in the buffer */
    GByteArray *buffer;
    size_t position; /* in the buffer */
    bool is_damaged;
} Log;

void log_init(Log *log, int file);
void log_clear(Log *log);
/* Returns false when no further whole record has been written so far. */
bool log_next(Log *log, Record *record);
/* When the writers have ended: whether a record was damaged or cut short. */
bool log_lost_records(const Log *log);

#endif
