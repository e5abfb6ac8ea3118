/* The way from a guarded process to the launcher. What has been sent is outside the process when the function returns,
 * so a crash loses nothing.
 *
 * There is nothing to start or stop: a process makes itself known with its first record or call, and a forked child
 * does so anew. Stack ids stay valid across a fork; finding ids become harmless. Without a launcher everything is
 * dropped. Every function keeps errno, takes no lock, does not call malloc and may be used in a signal handler. */
#ifndef INTERPOSER_CHANNEL_CHANNEL_H
#define INTERPOSER_CHANNEL_CHANNEL_H

#include "rules/api.h"
#include "rules/catalogue.h"

#include <stdint.h>

/* Settings. */

typedef struct {
    bool active; /* the process runs under a launcher */
    bool simulate;
    bool skips_kernels;
    int virtual_gpus; /* 0 without --virtual-gpus */
    bool no_peer_access;
    bool no_cupti;      /* also set by --simulate */
    const char *inject; /* the value of --inject, or NULL */
    bool wants_calls;   /* for --trace or a timeline: describe each call to channel_trace */
    uint64_t disabled;  /* bit N is RuleId N. The launcher drops these findings; a check may save its work */
} ChannelSettings;

/* Valid at any time, also in constructors. */
const ChannelSettings *channel_settings(void);

/* Stacks. The same frames always give the same id. The launcher leaves out cudaguard's own frames. */

typedef uint32_t StackId; /* 0 is no stack */

StackId channel_stack_capture(void);
/* If these bytes run over a return address of the calling thread, how many lie before it. Otherwise 0. */
size_t channel_stack_room(uintptr_t address, size_t bytes);
/* In a signal handler: the stack of the instruction that faulted. `context` is the handler's third argument. */
StackId channel_stack_of_fault(const void *context);
/* A launch's stack, continued by frames inside its kernel, which are spelled as in common/execution.h. */
StackId channel_stack_in_kernel(const char *frames, StackId launch);
/* The return addresses, innermost first, and how many they are. They last as long as the process. */
size_t channel_stack_frames(StackId stack, void *const **frames);

/* Python's frames continue a native stack. They are a chain of stacks with one frame each, keyed by the reader. */
typedef StackId PythonReader(void);
/* From now on each captured stack ends in what the reader gives. */
void channel_read_python_with(PythonReader *reader);
/* Python's frames alone, or 0. */
StackId channel_stack_of_python(void);
StackId channel_python_find(uint64_t key);
/* `frame` is spelled as one inside a kernel. */
StackId channel_python_add(uint64_t key, const char *frame, StackId outer);
/* 0 if it has none. */
StackId channel_stack_python_part(StackId stack);
/* Whether one of its Python frames has this in its file's name. */
bool channel_stack_has_file(StackId stack, const char *part);

/* Findings. */

/* In a message, stands for the subject's name in the user's source, quoted, or where that is unknown for `otherwise`:
 * "cudaFree of " CHANNEL_NAME("%p") ", which is on the stack". */
#define CHANNEL_NAME(otherwise) "\x02" otherwise "\x03"
/* As a subject's function: the arguments after >>>, and the pointer that the line dereferences. */
#define CHANNEL_LAUNCH "<<<"
#define CHANNEL_ACCESS "*"

/* What a message is about, so that the launcher can name and underline it. All zero for nothing in particular. */
typedef struct {
    const char *function; /* as users write it: "cudaMemcpy" */
    int argument;         /* from 1; 0 for the call as a whole */
} ChannelSubject;

typedef struct {
    const char *message;
    StackId stack;
    ChannelSubject subject;
} ChannelNote;

/* An access that leaves its object; `bytes` is 0 for none. */
typedef struct {
    int64_t offset;
    uint64_t bytes, object_bytes;
} ChannelBounds;

typedef uint32_t FindingId; /* 0 is none */

enum { CHANNEL_MAX_NOTES = 8 };

typedef struct {
    RuleId rule;
    Severity severity;
    StackId stack;
    const char *message;
    ChannelSubject subject;
    const char *help;   /* NULL for the rule's own */
    const char *call;   /* with its decoded arguments; NULL for an access or a leak */
    const char *status; /* NULL when the call has not returned */
    int thread;         /* the kernel's id; 0 for the calling thread */
    int device;
    uint64_t time_ns;     /* from channel_now; 0 for now */
    uint64_t count;       /* of occurrences; 0 for one */
    FindingId supersedes; /* an earlier finding that this one replaces, with all its repeats */
    bool deadlocks;       /* the calling thread may never return: the launcher ends the process if it stays stuck */
    ChannelBounds bounds;
    uint32_t other_side;                  /* the note, counted from 1, that shows the other access of a race */
    ChannelNote notes[CHANNEL_MAX_NOTES]; /* in the order of the story, up to the first without a message */
} ChannelFinding;

/* If such a finding has been sent, raises its count and returns it; otherwise returns 0. It costs a hash lookup, so ask
 * before composing the text. channel_send asks too. */
FindingId channel_repeat(RuleId rule, Severity severity, StackId stack);
FindingId channel_send(const ChannelFinding *finding);
/* Takes back one occurrence; a finding with none left is not reported. For what must be said before a call that may
 * crash, and is then said better or not at all. */
void channel_withdraw(FindingId finding);

/* Has the launcher put the findings since the last question down to a test, which may be "". Returns those that fail
 * the run, as text, or "". It waits for the answer, which lasts until the next question. */
const char *channel_ask_verdict(const char *test);

/* The summary. The same text is shown once, however many times and processes send it. */

/* Something was not checked: the run is incomplete. */
void channel_gap(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* Something that the reader should know, which leaves the run complete. */
void channel_remark(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Code in this file, or with an empty path in the executable, has opened the driver outside any call that was seen.
 * Not for a signal handler. */
void channel_note_driver_opener(const char *path);
/* A simulated kernel that takes long. When it ends, all its blocks are done. */
void channel_progress(const char *symbol, uint64_t done, uint64_t blocks, uint64_t milliseconds);
/* CUPTI reports this process's calls. */
void channel_note_cupti(void);

typedef enum {
    COUNTER_CALLS,
    COUNTER_KERNELS_LAUNCHED,
    COUNTER_KERNELS_EXECUTED,
    COUNTER_KERNELS_NOT_EXECUTED,
    COUNTER_FAULTS_INJECTED,
    COUNTER_COUNT
} ChannelCounter;

void channel_count(ChannelCounter counter, uint64_t amount);

/* Calls. */

/* Around the program's outermost CUDA call: counts it, and shows --timeout where the thread is. `function` is a row of
 * the API table, or NULL. Each is a few stores to memory of the thread's own. */
void channel_enter(const ApiFunction *function);
void channel_leave(void);

typedef struct {
    const char *call;   /* with its decoded arguments */
    const char *status; /* NULL when it is not known */
    int device;
    uint64_t stream;
    StackId stack;    /* may be 0 */
    uint64_t time_ns; /* when it began; 0 for now */
} ChannelCall;

/* For when `wants_calls` is set. */
void channel_trace(const ChannelCall *call);

uint64_t channel_now(void);
/* The kernel's id of the calling thread, without a system call. */
int channel_thread(void);

#endif
