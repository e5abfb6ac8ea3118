/* What the launcher and the guarded processes share: a private folder, named by CUDAGUARD_RUN, with three kinds of
 * file.
 *
 *     run     the settings; every process maps it
 *     log     records, each appended with one write
 *     1, 2…   a board for each process that has something to say: what changes too often to be a record
 *
 * A process keeps no descriptor open, and whatever it has stored or written is still there when it dies. */
#ifndef INTERPOSER_CHANNEL_PROTOCOL_H
#define INTERPOSER_CHANNEL_PROTOCOL_H

#include "interposer/channel/channel.h"

#include <signal.h>
#include <stdatomic.h>

#define RUN_VARIABLE "CUDAGUARD_RUN"
#define INJECTION_VARIABLE "CUDA_INJECTION64_PATH"
#define GUARD_LIBRARY "libcudaguard.so"
#define RUN_FOLDER_PREFIX "cudaguard-"
#define RUN_FILE "run"
#define LOG_FILE "log"
/* Sent to the launcher after the path of a file, which it should open before a script can delete it. Others ignore this
 * signal.
 */
#define WAKE_SIGNAL SIGURG

enum {
    HOST_NAME_BYTES = 72,
    INJECT_BYTES = 1024,
    ADDITIONS_BYTES = 32768,
    BOARD_THREADS = 256,
    BOARD_FINDINGS = 8192,
    STACK_DEPTH = 64,
    VERDICT_BYTES = 16384,
    RECORD_MAGIC = 0x64726775,
    RECORD_TEXT_BYTES = 4096, /* longer texts are cut */
};

typedef struct {
    ChannelSettings settings; /* but for `inject` */
    char inject[INJECT_BYTES];
    char host[HOST_NAME_BYTES];
    int32_t launcher;
    uint32_t user;
    _Atomic uint32_t boards;         /* how many numbers have been given out */
    _Atomic uint32_t lost;           /* records and boards that could not be written */
    char additions[ADDITIONS_BYTES]; /* to the environment: see environment.h */
} RunFile;

enum { THREAD_OUTSIDE = 0, THREAD_IN_UNNAMED_CALL = 1, THREAD_IN_FIRST_ROW = 2 };

/* A cache line that one thread writes. When the thread has ended, another may take it over and count on. */
typedef struct {
    _Alignas(64) _Atomic int32_t thread;
    _Atomic uint32_t whereabouts; /* THREAD_IN_FIRST_ROW + N during a call of the API table's row N */
    _Atomic uint64_t counters[COUNTER_COUNT];
} ThreadSlot;

typedef struct {
    int32_t process;
    int32_t rank; /* -1 outside MPI */
    _Atomic int32_t has_cupti;
    ThreadSlot threads[BOARD_THREADS];
    _Atomic int64_t occurrences[BOARD_FINDINGS]; /* a finding with fewer than one is not reported */
    _Atomic uint32_t answered; /* the launcher writes the number of a question here, after its verdict */
    char verdict[VERDICT_BYTES];
} Board;

/* A record is a header, its type's struct, and texts that each end in a NUL. An absent text is empty. */
typedef enum {
    RECORD_START,
    RECORD_MODULE,
    RECORD_STACK,
    RECORD_FINDING,
    RECORD_CALL,
    RECORD_GAP,
    RECORD_REMARK,
    RECORD_PROGRESS,
    RECORD_QUESTION,
    RECORD_DRIVER_OPENER /* text: its path */
} RecordType;

typedef struct {
    uint32_t magic;
    uint32_t size; /* of the whole record */
    uint32_t type;
    uint32_t board; /* 0 for RECORD_START */
} RecordHeader;

/* A program has started. Text: its path. */
typedef struct {
    int32_t rank;
    int32_t ranks; /* in its job; 0 when unknown */
    uint32_t no_cupti;
    uint32_t is_mute; /* see mute.h */
} StartRecord;

/* Text: its path. The size and time tell whether the file has since been replaced. */
typedef struct {
    uint64_t module; /* from 1 */
    int64_t size;
    int64_t modified_ns;
} ModuleRecord;

/* A return address as the module's own file counts it. With module 0 it is in no file. */
typedef struct {
    uint64_t module : 16;
    uint64_t address : 48;
} RecordFrame;

/* Text: the frames inside a kernel that come before these, or a Python frame. */
typedef struct {
    StackId stack;
    uint32_t depth;
    StackId outer; /* the Python frames that follow, which have been sent before */
    uint32_t is_python;
    RecordFrame frames[STACK_DEPTH];
} StackRecord;

/* Texts: help, call and status, and then for each part its message and its subject's function. A later record for the
 * same slot replaces an earlier one. */
typedef struct {
    uint32_t slot; /* in the board's occurrences */
    uint32_t rule;
    uint32_t severity;
    int32_t thread;
    int32_t device;
    uint32_t deadlocks;
    uint64_t time_ns;
    uint64_t calls_made; /* by the sending thread's slot */
    ChannelBounds bounds;
    uint32_t other_side;
    uint32_t thread_slot;
    uint32_t part_count; /* the finding itself, then its notes */
    struct {
        StackId stack;
        int32_t argument;
    } parts[1 + CHANNEL_MAX_NOTES];
} FindingRecord;

enum { RECORD_MAX_TEXTS = 3 + 2 * (1 + CHANNEL_MAX_NOTES) };

/* Text: the kernel's symbol. */
typedef struct {
    uint64_t done, blocks, milliseconds;
} ProgressRecord;

/* Text: the test. */
typedef struct {
    uint32_t number;
} QuestionRecord;

/* Texts: call and status. */
typedef struct {
    uint64_t time_ns;
    uint64_t stream;
    int32_t thread;
    int32_t device;
    StackId stack;
    uint32_t padding;
} CallRecord;

#endif
