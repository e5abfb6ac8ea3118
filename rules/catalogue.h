/* The rules that both tools share. A rule's name is a public interface; its number is not. */
#ifndef RULES_CATALOGUE_H
#define RULES_CATALOGUE_H

#include <stdbool.h>

typedef enum { SEVERITY_NOTE, SEVERITY_WARNING, SEVERITY_ERROR } Severity;

typedef enum { TOOL_LINT = 1, TOOL_GUARD = 2 } Tool;

typedef enum {
    RULE_HOST_DEREF_DEVICE_PTR,
    RULE_HOST_PTR_TO_DEVICE,
    RULE_DEVICE_SYMBOL_ON_HOST,
    RULE_UNALLOCATED_PTR,
    RULE_FREE_NON_CUDA_MEMORY,
    RULE_MISMATCHED_FREE,
    RULE_DOUBLE_FREE,
    RULE_USE_AFTER_FREE,
    RULE_DESTROYED_HANDLE,
    RULE_LEAK,
    RULE_COPY_DIRECTION,
    RULE_COPY_OUT_OF_BOUNDS,
    RULE_SUSPICIOUS_SIZE,
    RULE_SIZE_OVERFLOW,
    RULE_MEMSET_VALUE,
    RULE_ALLOC_BEFORE_SET_DEVICE,
    RULE_THREAD_WITHOUT_SET_DEVICE,
    RULE_WRONG_DEVICE_PTR,
    RULE_WRONG_DEVICE_HANDLE,
    RULE_MISSING_DEVICE_GUARD,
    RULE_DEVICE_NOT_RESTORED,
    RULE_DEVICE_SETUP_ONCE,
    RULE_UNCHECKED_CALL,
    RULE_UNCHECKED_LAUNCH,
    RULE_STALE_ERROR,
    RULE_API_ERROR,
    RULE_INVALID_LAUNCH_CONFIG,
    RULE_TRUNCATED_GRID,
    RULE_KERNEL_OUT_OF_BOUNDS,
    RULE_UNINITIALIZED_DEVICE_READ,
    RULE_MISALIGNED_POINTER,
    RULE_KERNEL_RACE,
    RULE_DIVERGENT_BARRIER,
    RULE_CUDA_CALL_IN_CALLBACK,
    RULE_MISSING_SYNC,
    RULE_STREAM_RACE,
    RULE_WRONG_STREAM,
    RULE_ASYNC_COPY_PAGEABLE,
    RULE_ILLEGAL_IN_CAPTURE,
    RULE_CALL_AFTER_FORK,
    RULE_CALL_AFTER_TEARDOWN,
    RULE_COUNT
} RuleId;

typedef struct {
    const char *name;
    Severity severity; /* the default; a check may raise or lower a single finding */
    unsigned tools;    /* a set of Tool */
    const char *summary;
    const char *help; /* the remedy, for findings that bring no more specific one */
} Rule;

const Rule *rule_get(RuleId id);
bool rule_find(const char *name, RuleId *id);
/* The rule's page in Markdown, as --explain prints it. */
const char *rule_page(RuleId id);
const char *severity_name(Severity severity);

#endif
