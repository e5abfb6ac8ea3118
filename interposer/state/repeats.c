#include "interposer/state/repeats.h"

#include "interposer/state/launches.h"
#include "interposer/state/process.h"
#include "interposer/state/storage.h"
#include "interposer/state/threads.h"
#include "interposer/state/tracker.h"

/* A loop that swaps its buffers launches in a few ways from one stack. */
enum { LAUNCHES_KEPT = 32, WAYS_FROM_A_STACK = 4, RECORD_WORDS = 9, ARGUMENT_WORDS = 32, USES_KEPT = 12 };
enum { WORD = sizeof(uint64_t) };

typedef struct {
    const Entry *entry;
    Timeline *timeline;
    Launch launch;
    int record_words, argument_words, use_count;
    uint64_t record[RECORD_WORDS];
    Use uses[USES_KEPT];
    struct {
        uintptr_t start, end;
    } ranges[USES_KEPT];                /* strictly inside which each pointer may move */
    uint64_t arguments[ARGUMENT_WORDS]; /* each at its offset */
} Repeat;

struct Repeats {
    uint64_t version;
    unsigned kernels_epoch;
    int count;
    StackId stacks[LAUNCHES_KEPT];
    Repeat launches[LAUNCHES_KEPT];
};

/* Python's allocators change the state between any two launches, and a struct may change behind its pointer. */
bool repeats_are_kept(const Entry *entry) {
    return !process.runs_python && !entry->has_structs;
}

static int words_for(size_t bytes) {
    return (int)((bytes + WORD - 1) / WORD);
}

static int record_words(const Entry *entry) {
    return words_for((size_t)entry->offsets[entry->parameter_count - 1] + entry->sizes[entry->parameter_count - 1]);
}

static int argument_words(const Kernel *kernel) {
    const KernelParameter *end = kernel->parameters + kernel->parameter_count;
    return kernel->parameter_count ? words_for((size_t)end[-1].offset + end[-1].size) : 0;
}

/* What the host's memory holds, or whether it is mapped, may change with no call. */
static bool is_steady(const Use *use) {
    const Allocation *allocation = use->allocation;
    if (!allocation)
        return !use->touch.address;
    return memory_is_live(allocation) && !allocation->embedded &&
           (allocation->space != SPACE_MANAGED || !channel_settings()->simulate);
}

static bool is_clean(const Call *call) {
    bool clean = call_does(call, API_LAUNCH) && repeats_are_kept(call->entry) && launch_is_described(&call->launch) &&
                 !call->finding && !call->explained && !call->submission && call->timeline &&
                 !call->timeline->capture && !call->thread->is_capturing && !thread_is_out_of_place();
    for (int i = 0; clean && i < call->use_count; i++)
        clean = is_steady(&call->uses[i]);
    return clean;
}

static bool fits(const Call *call) {
    return !call->launch.packed && launch_argument_count(&call->launch) == call->launch.kernel->parameter_count &&
           call->use_count <= USES_KEPT && record_words(call->entry) <= RECORD_WORDS &&
           argument_words(call->launch.kernel) <= ARGUMENT_WORDS;
}

static bool are_current(const Repeats *repeats) {
    return repeats->version == state_version() && repeats->kernels_epoch == kernels_epoch();
}

static Repeat *make_room(Thread *thread, StackId stack) {
    Repeats *repeats = thread->repeats = thread->repeats ? thread->repeats : storage_take(sizeof *repeats);
    repeats->count = are_current(repeats) ? repeats->count : 0;
    repeats->version = state_version();
    repeats->kernels_epoch = kernels_epoch();
    int ways = 0;
    for (int i = 0; i < repeats->count; i++)
        ways += repeats->stacks[i] == stack;
    if (ways == WAYS_FROM_A_STACK || repeats->count == LAUNCHES_KEPT)
        return NULL;
    repeats->stacks[repeats->count] = stack;
    return &repeats->launches[repeats->count++];
}

static bool is_struct(const KernelParameter *parameter) {
    return parameter->kind == PARAMETER_OPAQUE || parameter->kind >= PARAMETER_ARRAY;
}

static void copy_arguments(Repeat *repeat) {
    const Kernel *kernel = repeat->launch.kernel;
    for (int i = 0; i < kernel->parameter_count; i++)
        memcpy((char *)repeat->arguments + kernel->parameters[i].offset, repeat->launch.arguments[i],
               kernel->parameters[i].size);
}

static void describe(Repeat *repeat, const Call *call) {
    const Kernel *kernel = call->launch.kernel;
    repeat->entry = call->entry;
    repeat->timeline = call->timeline;
    repeat->launch = call->launch;
    repeat->record_words = record_words(call->entry);
    memcpy(repeat->record, call->record, (size_t)repeat->record_words * WORD);
    repeat->argument_words = argument_words(kernel);
    copy_arguments(repeat);
    repeat->use_count = call->use_count;
    for (int i = 0; i < call->use_count; i++) {
        const Allocation *allocation = call->uses[i].allocation;
        bool is_whole = allocation && !allocation->divided;
        repeat->uses[i] = call->uses[i];
        repeat->ranges[i].start = is_whole ? memory_start(allocation) : 0;
        repeat->ranges[i].end = is_whole ? memory_start(allocation) + memory_size(allocation) : 0;
    }
}

bool repeats_remember(const Call *call) {
    if (!is_clean(call))
        return false;
    Repeat *repeat = fits(call) ? make_room(call->thread, call->stack) : NULL;
    if (repeat)
        describe(repeat, call);
    return true;
}

static bool are_equal(const char *one, const char *other, size_t bytes) {
    size_t at = 0;
    for (; at + WORD <= bytes; at += WORD)
        if (load_word(one + at, WORD) != load_word(other + at, WORD))
            return false;
    return at == bytes || load_word(one + at, bytes - at) == load_word(other + at, bytes - at);
}

static uintptr_t address_now(const Repeat *repeat, const Use *use) {
    return use->touch.in_field ? use->touch.address
                               : load_word(repeat->launch.arguments[use->argument - 1], sizeof(void *));
}

typedef enum { UNLIKE, SIMILAR, SAME } Likeness;

static bool stays_in_allocations(const Repeat *repeat) {
    for (int i = 0; i < repeat->use_count; i++) {
        uintptr_t address = address_now(repeat, &repeat->uses[i]);
        if (address != repeat->uses[i].touch.address &&
            (address <= repeat->ranges[i].start || address >= repeat->ranges[i].end))
            return false;
    }
    return true;
}

/* The record holds the address of the arguments, so it comes first. No check looks at a real number. */
static Likeness compare(const Repeat *repeat, const Entry *entry, const char *record) {
    if (repeat->entry != entry || !are_equal((const char *)repeat->record, record, (size_t)repeat->record_words * WORD))
        return UNLIKE;
    bool is_same = true;
    for (int i = 0; i < repeat->launch.kernel->parameter_count; i++) {
        const KernelParameter *parameter = &repeat->launch.kernel->parameters[i];
        const char *old = (const char *)repeat->arguments + parameter->offset, *now = repeat->launch.arguments[i];
        bool is_equal = parameter->size <= WORD ? load_word(old, parameter->size) == load_word(now, parameter->size)
                                                : are_equal(old, now, parameter->size);
        if (!is_equal && is_struct(parameter))
            return UNLIKE;
        is_same &= is_equal || parameter->kind == PARAMETER_REAL;
    }
    return is_same ? SAME : stays_in_allocations(repeat) ? SIMILAR : UNLIKE;
}

/* Other integers and offsets change only how far the kernel is taken to reach. */
__attribute__((noinline)) static void adapt(Repeat *repeat) {
    Integers integers = integers_of(&repeat->launch);
    for (Use *use = repeat->uses; use < repeat->uses + repeat->use_count; use++) {
        use->touch.address = address_now(repeat, use);
        if (use->allocation)
            resolve_extent(&repeat->launch, use, integers);
    }
    copy_arguments(repeat);
}

static bool may_race(const Repeat *repeat) {
    for (const Use *use = repeat->uses; use < repeat->uses + repeat->use_count; use++)
        for (const Access *other = use->allocation ? use->allocation->accesses : NULL; other; other = other->older)
            if (!order_precedes(other->moment, repeat->timeline) &&
                (other->touch.mode != TOUCH_READS || use->touch.mode != TOUCH_READS))
                return true;
    return false;
}

static bool submit(const Thread *thread, const Repeat *repeat, StackId stack) {
    order_prepare(repeat->timeline);
    if (may_race(repeat))
        return false;
    Moment moment = order_submit(repeat->timeline);
    process.work++;
    for (const Use *use = repeat->uses; use < repeat->uses + repeat->use_count; use++)
        if (use->allocation)
            memory_add_access(use->allocation, &use->touch, moment);
    PastLaunch *past = launches_add_bare(thread, repeat->entry->function, repeat->launch.kernel, moment, stack);
    past->bytes = (size_t)repeat->argument_words * WORD;
    for (int i = 0; i < repeat->argument_words; i++)
        past->arguments[i] = repeat->arguments[i];
    return true;
}

__attribute__((hot, flatten, noinline)) bool repeats_submit(Thread *thread, const Entry *entry, const void *record,
                                                            StackId stack) {
    Repeats *repeats = thread->repeats;
    for (int i = 0, count = repeats && are_current(repeats) ? repeats->count : 0; i < count; i++) {
        Likeness likeness = repeats->stacks[i] == stack ? compare(&repeats->launches[i], entry, record) : UNLIKE;
        if (likeness == UNLIKE)
            continue;
        state_lock();
        bool is_valid = are_current(repeats);
        if (is_valid && likeness == SIMILAR)
            adapt(&repeats->launches[i]);
        bool is_submitted = is_valid && submit(thread, &repeats->launches[i], stack);
        state_unlock_unchanged();
        return is_submitted;
    }
    return false;
}

void repeats_forget(Thread *thread) {
    storage_give(thread->repeats, sizeof *thread->repeats);
}
