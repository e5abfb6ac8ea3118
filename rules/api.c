/* Questions about the API table. Names are found through an open-addressing index in static storage, built on first
 * use, so a lookup never allocates and is safe inside any hook. */
#include "rules/api.h"

#include <ctype.h>
#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))

enum { INDEX_SLOTS = 2 * API_MAX_FUNCTIONS, LONGEST_NAME = 127 };
enum { OLDEST_RELEASE = 3020, NEWEST_RELEASE = 13050 };

static uint16_t index_slots[INDEX_SLOTS]; /* a row's number plus one; 0 is empty */
static pthread_once_t index_once = PTHREAD_ONCE_INIT;

/* The slot that holds this name, or the empty one where it belongs. */
static uint16_t *slot_of(const char *name) {
    uint32_t hash = 5381;
    for (const char *c = name; *c; c++)
        hash = hash * 33 + (unsigned char)*c;
    uint32_t slot = hash % INDEX_SLOTS;
    while (index_slots[slot] && strcmp(api_at(index_slots[slot] - 1)->name, name) != 0)
        slot = (slot + 1) % INDEX_SLOTS;
    return &index_slots[slot];
}

static void build_index(void) {
    for (size_t row = 0; row < api_count(); row++)
        *slot_of(api_at(row)->name) = (uint16_t)(row + 1);
}

static const ApiFunction *find_exactly(const char *name) {
    uint16_t entry = *slot_of(name);
    return entry ? api_at(entry - 1) : NULL;
}

static const char *after_prefix(const char *name, const char *prefix) {
    size_t length = strlen(prefix);
    return strncmp(name, prefix, length) == 0 ? name + length : name;
}

static void erase(char *name, const char *part) {
    char *found = strstr(name, part);
    if (found)
        memmove(found, found + strlen(part), strlen(found + strlen(part)) + 1);
}

/* Cuts a final _v2 or _v3020, or the _64 of cuBLAS's wide-integer forms. */
static bool cut_version(char *name) {
    char *suffix = strrchr(name, '_');
    if (!suffix || !((suffix[1] == 'v' && isdigit((unsigned char)suffix[2])) || strcmp(suffix, "_64") == 0))
        return false;
    *suffix = '\0';
    return true;
}

const ApiFunction *api_find(const char *name) {
    pthread_once(&index_once, build_index);
    name = after_prefix(after_prefix(name, "__builtin_"), "std::");
    const ApiFunction *function = find_exactly(name);
    size_t length = strlen(name);
    if (function || length > LONGEST_NAME)
        return function;

    char plain[LONGEST_NAME + 1];
    memcpy(plain, name, length + 1);
    erase(plain, "_ptsz");
    erase(plain, "_ptds");
    do
        function = find_exactly(plain);
    while (!function && cut_version(plain));
    return function;
}

static int compare_names(const void *name, const void *spelling) {
    return strcmp(name, *(const char *const *)spelling);
}

/* CUPTI ends a runtime function's name with the version of CUDA that brought it, as in cudaMalloc_v3020. */
bool api_knows_symbol(const char *name) {
    static const char *const spellings[] = {
#define SPELLING(symbol) #symbol,
#include "rules/api/spellings.def"
    };
    char symbol[LONGEST_NAME + 1];
    if (strlen(name) > LONGEST_NAME)
        return false;
    char *suffix = strrchr(memcpy(symbol, name, strlen(name) + 1), '_');
    long release = suffix && suffix[1] == 'v' ? strtol(suffix + 2, NULL, 10) : 0;
    if (release >= OLDEST_RELEASE && release <= NEWEST_RELEASE)
        *suffix = '\0';
    pthread_once(&index_once, build_index);
    return find_exactly(symbol) || bsearch(symbol, spellings, COUNT(spellings), sizeof *spellings, compare_names);
}

bool api_symbol_is_per_thread(const char *name) {
    return strstr(name, "_ptsz") || strstr(name, "_ptds");
}

const ApiFunction *api_find_overload(const char *name, int argument_count) {
    static const struct {
        const char *name;
        int argument_count;
        const char *row;
    } overloads[] = {
        {"cudaMallocAsync", 4, "cudaMallocFromPoolAsync"},
        {"cudaMallocHost", 3, "cudaHostAlloc"},
        {"cudaEventCreate", 2, "cudaEventCreateWithFlags"},
        {"cudaMemPrefetchAsync", 3, "cudaMemPrefetchAsync_v8000"},
        {"cudaMemPrefetchAsync", 4, "cudaMemPrefetchAsync_v8000"},
        {"cudaGraphInstantiate", 5, "cudaGraphInstantiate_v10000"},
    };
    for (size_t i = 0; i < COUNT(overloads); i++)
        if (overloads[i].argument_count == argument_count && strcmp(overloads[i].name, name) == 0)
            return api_find(overloads[i].row);
    return api_find(name);
}

int api_parameter_count(const ApiFunction *function) {
    int count = 0;
    while (count < API_MAX_PARAMETERS && function->parameters[count].role != ARG_NONE)
        count++;
    return count;
}

int api_position(const ApiFunction *function, ApiRole role) {
    for (int i = 0; i < API_MAX_PARAMETERS && function->parameters[i].role != ARG_NONE; i++)
        if (function->parameters[i].role == role)
            return i;
    return -1;
}

ApiPlace api_locate(const ApiFunction *function, ApiRole role) {
    ApiPlace place = {.position = api_position(function, role)};
    for (int i = 0; place.position < 0 && i < api_parameter_count(function); i++) {
        const ApiParameter *parameter = &function->parameters[i];
        const ApiField *field = &api_layout(parameter->layout)->fields[role];
        if (field->name)
            place = (ApiPlace){i, field, parameter->role == ARG_STRUCT};
    }
    return place;
}

int api_decider(const ApiFunction *function, int position) {
    const ApiParameter *parameter = &function->parameters[position];
    for (int i = 0; parameter->dummy && i < api_parameter_count(function); i++)
        if (strcmp(function->parameters[i].name, parameter->name + strlen(parameter->name) + 1) == 0)
            return i;
    return -1;
}

size_t api_parameter_size(const ApiFunction *function, int position) {
    const ApiParameter *parameter = &function->parameters[position];
    if (parameter->size && parameter->role != ARG_ELEMENTS)
        return parameter->size;
    switch (parameter->role) {
    case ARG_INT:
    case ARG_KIND:
    case ARG_VALUE:
    case ARG_DEVICE:
    case ARG_DST_DEVICE_ID:
    case ARG_SRC_DEVICE_ID:
    case ARG_FLAGS:
    case ARG_CAPTURE_MODE:
    case ARG_ALLOCATION_TYPE:
    case ARG_ATTRIBUTE: return sizeof(int);
    case ARG_GRID:
    case ARG_BLOCK: return 3 * sizeof(int);
    default: return sizeof(void *);
    }
}

/* The small structs that CUDA passes by value (dim3, cudaMemLocation) are made of ints; the large ones follow words. */
static size_t alignment_of(const ApiFunction *function, int position) {
    size_t size = api_parameter_size(function, position);
    if (size > 3 * sizeof(int))
        return sizeof(void *);
    return size > sizeof(void *) || function->parameters[position].role == ARG_STRUCT ? sizeof(int) : size;
}

size_t api_parameter_offset(const ApiFunction *function, int position) {
    size_t offset = 0;
    for (int i = 1; i <= position; i++) {
        size_t alignment = alignment_of(function, i);
        offset = (offset + api_parameter_size(function, i - 1) + alignment - 1) / alignment * alignment;
    }
    return offset;
}

bool api_family_of(const char *name, ApiFamily *family) {
    static const struct {
        const char *prefix;
        ApiFamily family;
    } prefixes[] = {
        {"cuda", API_RUNTIME},     {"cu", API_DRIVER},        {"cublas", API_LIBRARY}, {"cufft", API_LIBRARY},
        {"cusparse", API_LIBRARY}, {"cusolver", API_LIBRARY}, {"curand", API_LIBRARY}, {"cudnn", API_LIBRARY},
        {"nccl", API_LIBRARY},     {"cub::", API_LIBRARY},
    };
    const ApiFunction *function = api_find(name);
    if (function) {
        *family = function->family;
        return function->family != API_LIBC;
    }
    for (size_t i = 0; i < COUNT(prefixes); i++) {
        const char *rest = after_prefix(name, prefixes[i].prefix);
        if (rest != name && isupper((unsigned char)*rest)) {
            *family = prefixes[i].family;
            return true;
        }
    }
    return false;
}

bool api_is_status_type(const char *name) {
    static const char *const stems[] = {"cudaError",   "cudaError_enum", "CUresult",       "cublasStatus",
                                        "cufftResult", "cusparseStatus", "cusolverStatus", "curandStatus",
                                        "cudnnStatus", "ncclResult"};
    name = after_prefix(after_prefix(after_prefix(name, "const "), "enum "), "::");
    for (size_t i = 0; i < COUNT(stems); i++) {
        const char *rest = after_prefix(name, stems[i]);
        if (rest != name && (*rest == '\0' || strcmp(rest, "_t") == 0))
            return true;
    }
    return false;
}
