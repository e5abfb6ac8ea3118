/* The launches, copies and library calls of one root, as wrong-stream sees them. */
#ifndef ANALYZER_CHECKS_ASYNCHRONY_JOBS_H
#define ANALYZER_CHECKS_ASYNCHRONY_JOBS_H

#include "analyzer/engine/events/events.h"

enum { JOB_MAX_OPERANDS = 16 };

typedef struct {
    Value pointer;
    bool writes;
} JobOperand;

typedef struct {
    Site site; /* where its stream was named, or left out */
    const Decision *decisions;
    const char *name;
    Region *stream; /* NULL if it was left out */
    bool is_launch;
    bool follows_handle; /* a library call, which names no stream itself */
    bool waits;          /* for its own end, so that it races only with earlier work */
    uint64_t epoch;      /* jobs of different ones have a wait between them */
    JobOperand operands[JOB_MAX_OPERANDS];
    int count;
} Job;

/* Each returns false for a call that queues nothing, and for a written 0, which is deliberate. */
bool job_of_launch(Job *job, const Launch *launch);
bool job_of_call(Job *job, const Call *call, bool handle_has_no_stream);
/* Whether they are given the same memory, and one may write it. */
bool jobs_conflict(const Job *a, const Job *b);
bool job_has_tensor(const Engine *engine, const Job *job);
bool job_has_memory_from_outside(const Job *job, const Context *context);

#endif
