/* Each fault counts the calls that it matches, over all threads. Where two strike the same call the first wins. */
#include "interposer/common/inject.h"

#include "interposer/common/statuses.h"

#include <ctype.h>
#include <driver_types.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_FAULTS = 16, ITEM_BYTES = 160, LARGEST_STATUS = 999 };

typedef struct {
    const ApiFunction *function; /* NULL for any allocation */
    unsigned long long first;
    bool repeats;
    int status;
    atomic_ullong seen;
} Fault;

static Fault faults[MAX_FAULTS];
static size_t fault_count;
static _Thread_local int last_error;

static const char *complain(const char *word, const char *complaint) {
    static char message[2 * ITEM_BYTES];
    snprintf(message, sizeof message, "'%s' %s", word, complaint);
    return message;
}

static const char *read_function(Fault *fault, const char *name) {
    if (strcmp(name, "alloc") == 0)
        return NULL;
    const ApiFunction *function = fault->function = api_find(name);
    if (!function || function->family > API_DRIVER || function->flags & API_REMOVED)
        return complain(name, "is neither 'alloc' nor a function of the CUDA runtime or driver");
    return function->flags & API_NO_STATUS ? complain(name, "returns no status, so it cannot fail") : NULL;
}

static const char *read_count(Fault *fault, const char *text) {
    char *end;
    fault->first = strtoull(text, &end, 10);
    fault->repeats = *end == '+';
    bool valid = isdigit((unsigned char)*text) && fault->first > 0 && end[fault->repeats] == '\0';
    return valid ? NULL : complain(text, "is not a count from 1, such as 3 or 3+");
}

static const char *read_status(Fault *fault, const char *text) {
    char *end;
    long number = strtol(text, &end, 10);
    number = *end ? status_by_name(text) : number;
    fault->status = (int)number;
    return number > 0 && number <= LARGEST_STATUS ? NULL : complain(text, "is not the name or number of a CUDA error");
}

/* Ends `text` at the separator, and returns what followed it. */
static char *split(char *text, char separator) {
    char *place = strchr(text, separator);
    if (place)
        *place++ = '\0';
    return place;
}

static const char *read_fault(Fault *fault, char *item) {
    const char *status = split(item, '='), *count = split(item, ':');
    const char *problem = read_function(fault, item);
    bool allocates = !fault->function || fault->function->action == API_ALLOCATE;
    fault->first = 1;
    fault->status = allocates ? cudaErrorMemoryAllocation : cudaErrorUnknown;
    if (!problem && count)
        problem = read_count(fault, count);
    return !problem && status ? read_status(fault, status) : problem;
}

const char *inject_configure(const char *specification) {
    memset(faults, 0, sizeof faults);
    fault_count = 0;
    for (size_t count = 0; count < MAX_FAULTS; specification++) {
        char item[ITEM_BYTES];
        size_t length = strcspn(specification, ",");
        snprintf(item, sizeof item, "%.*s", (int)length, specification);
        const char *problem = length < sizeof item ? read_fault(&faults[count++], item) : complain(item, "is too long");
        if (problem)
            return problem;
        specification += length;
        if (!*specification) {
            fault_count = count;
            return NULL;
        }
    }
    return "at most 16 calls can be named";
}

static bool strikes(Fault *fault, const ApiFunction *function) {
    if (fault->function ? strcmp(fault->function->name, function->name) != 0 : function->action != API_ALLOCATE)
        return false;
    unsigned long long ordinal = ++fault->seen;
    return fault->repeats ? ordinal >= fault->first : ordinal == fault->first;
}

int inject_failure(const ApiFunction *function) {
    int status = 0;
    for (size_t i = 0; i < fault_count; i++)
        if (strikes(&faults[i], function) && !status)
            status = faults[i].status;
    if (status && function->family == API_RUNTIME && function->action != API_GET_LAST_ERROR)
        last_error = status;
    return status;
}

int inject_result(const ApiFunction *function, int status) {
    if (!last_error || function->family != API_RUNTIME)
        return status;
    bool asks = function->action == API_GET_LAST_ERROR || function->action == API_PEEK_LAST_ERROR;
    int result = asks ? last_error : status;
    if (function->action == API_GET_LAST_ERROR || (!asks && status != cudaSuccess && status != cudaErrorNotReady))
        last_error = 0;
    return result;
}
