/* Stacks are interned in an arena that only grows, behind a hash table whose chains only gain heads. A stack's id is
 * its offset there. It goes to the launcher when a record first names it. */
#include "interposer/channel/modules.h"
#include "interposer/channel/unwinder.h"
#include "interposer/common/processor.h"

#include <string.h>
#include <sys/mman.h>
#include <ucontext.h>

enum { BUCKETS = 1 << 16, ARENA_WORDS = 1 << 24 };

typedef struct {
    uint64_t hash;
    StackId next;
    uint32_t depth;
    _Atomic uint32_t sent_by;
    StackId native; /* whose frames it shares, in place of its own */
    StackId outer;  /* the Python frames that follow */
    bool is_python;
    void *frames[]; /* then as many of RecordFrame, and the text of the frames in a kernel */
} Stack;

typedef struct {
    _Atomic StackId buckets[BUCKETS];
    _Atomic uint64_t used;
    uint64_t words[ARENA_WORDS];
} Depot;

static Depot *_Atomic depot;
static PythonReader *_Atomic read_python;

static Depot *get_depot(void) {
    Depot *known = depot, *made = known ? NULL : run_allocate(sizeof *made);
    if (!made)
        return known;
    if (atomic_compare_exchange_strong(&depot, &known, made))
        return made;
    munmap(made, sizeof *made);
    return known;
}

static Stack *stack_at(StackId id) {
    return (Stack *)&depot->words[id - 1];
}

static RecordFrame *located_frames(Stack *stack) {
    return (RecordFrame *)(stack->frames + stack->depth);
}

static char *kernel_frames(Stack *stack) {
    return (char *)(located_frames(stack) + stack->depth);
}

static StackId find(StackId id, uint64_t hash, void *const *frames, size_t depth) {
    for (; id; id = stack_at(id)->next) {
        const Stack *stack = stack_at(id);
        if (stack->hash == hash && stack->depth == depth &&
            (!depth || memcmp(stack->frames, frames, depth * sizeof *frames) == 0))
            break;
    }
    return id;
}

static StackId store(uint64_t hash, void *const *frames, size_t depth, const char *text) {
    uint64_t words = sizeof(Stack) / sizeof(uint64_t) + 2 * depth + strlen(text) / sizeof(uint64_t) + 1,
             offset = atomic_fetch_add(&depot->used, words);
    if (offset + words > ARENA_WORDS) {
        channel_gap("a process had too many different stacks: later findings have no place, and may have been merged");
        return 0;
    }
    Stack *stack = stack_at((StackId)offset + 1);
    stack->hash = hash;
    stack->depth = (uint32_t)depth;
    for (size_t i = 0; i < depth; i++) {
        stack->frames[i] = frames[i];
        located_frames(stack)[i] = module_locate(frames[i]);
    }
    stpcpy(kernel_frames(stack), text);
    return (StackId)offset + 1;
}

typedef struct {
    StackId native, outer;
    bool is_python;
} Links;

/* The text and the links are told apart by the hash alone. */
static StackId intern_as(uint64_t hash, void *const *frames, size_t depth, const char *text, Links links) {
    if (!get_depot())
        return 0;
    _Atomic StackId *bucket = &depot->buckets[hash % BUCKETS];
    StackId head = *bucket, made = 0, known;
    while (!(known = find(head, hash, frames, depth))) {
        if (!made && !(made = store(hash, frames, depth, text)))
            return 0;
        Stack *stack = stack_at(made);
        stack->next = head;
        stack->native = links.native;
        stack->outer = links.outer;
        stack->is_python = links.is_python;
        if (atomic_compare_exchange_strong(bucket, &head, made))
            return made;
    }
    return known;
}

static StackId intern(void *const *frames, size_t depth) {
    uint64_t hash = depth;
    for (size_t i = 0; i < depth; i++)
        hash = hash_word(hash, (uintptr_t)frames[i]);
    return depth ? intern_as(hash, frames, depth, "", (Links){0}) : 0;
}

static StackId join(const char *text, StackId native, StackId outer) {
    uint64_t hash = hash_word(hash_text(text), (uint64_t)native << 32 | outer);
    return intern_as(hash, NULL, 0, text, (Links){native, outer, false});
}

static StackId native_part(StackId stack) {
    return stack && stack_at(stack)->native ? stack_at(stack)->native : stack;
}

StackId channel_stack_in_kernel(const char *frames, StackId launch) {
    return join(frames, native_part(launch), launch ? stack_at(launch)->outer : 0);
}

StackId channel_stack_of_python(void) {
    PythonReader *reader = atomic_load_explicit(&read_python, memory_order_acquire);
    return reader ? reader() : 0;
}

static StackId with_python(StackId native) {
    StackId outer = native ? channel_stack_of_python() : 0;
    return outer ? join("", native, outer) : native;
}

void channel_read_python_with(PythonReader *reader) {
    read_python = reader;
}

StackId channel_python_find(uint64_t key) {
    return depot ? find(depot->buckets[key % BUCKETS], key, NULL, 0) : 0;
}

StackId channel_python_add(uint64_t key, const char *frame, StackId outer) {
    return intern_as(key, NULL, 0, frame, (Links){0, outer, true});
}

StackId channel_stack_python_part(StackId stack) {
    return stack ? stack_at(stack)->outer : 0;
}

bool channel_stack_has_file(StackId stack, const char *part) {
    while (stack && !(stack_at(stack)->is_python && strstr(kernel_frames(stack_at(stack)), part)))
        stack = stack_at(stack)->outer;
    return stack;
}

__attribute__((noinline)) static StackId unwind_from(void *const *base) {
    KEEP_ERRNO;
    Backtrace trace;
    unwinder_trace(&trace, base, STACK_DEPTH);
    StackId stack = intern(trace.addresses, trace.depth);
    unwinder_remember(&trace, base, stack);
    return stack;
}

__attribute__((hot, flatten, noinline)) StackId channel_stack_capture(void) {
    void *const *base = __builtin_frame_address(0);
    StackId stack = unwinder_recall(base);
    if (!stack)
        stack = unwind_from(base);
    __asm__ volatile(""); /* a tail call would give up the frame at `base` */
    return with_python(stack);
}

/* A frame that uses alloca has no fixed size, and an old return address may lie in it. So the memory of earlier stacks
 * only rules an overrun out, and one that it suggests is confirmed by unwinding. */
__attribute__((noinline)) size_t channel_stack_room(uintptr_t address, size_t bytes) {
    void *const *base = __builtin_frame_address(0);
    if (!unwinder_recall(base))
        unwind_from(base);
    uintptr_t slot = unwinder_slot_above(base, address);
    if (!slot || slot - address >= bytes)
        return 0;
    Backtrace trace;
    unwinder_trace(&trace, base, STACK_DEPTH);
    for (size_t i = 0; i < trace.depth; i++)
        if ((uintptr_t)trace.slots[i] == slot)
            return slot - address;
    return 0;
}

/* The instruction is stored as if it were a return address, one byte on. */
StackId channel_stack_of_fault(const void *context) {
    KEEP_ERRNO;
    Backtrace trace;
    unwinder_trace(&trace, NULL, HANDLER_FRAMES + STACK_DEPTH);
    void **frames = trace.addresses;
    char *instruction = (char *)fault_instruction(context);
    int depth = (int)trace.depth, first = 0;
    while (first < depth && frames[first] != instruction)
        first++;
    if (first == depth)
        return with_python(intern((void *[]){instruction + 1}, 1));
    frames[first] = instruction + 1;
    return with_python(intern(frames + first, depth - first < STACK_DEPTH ? (size_t)(depth - first) : STACK_DEPTH));
}

size_t channel_stack_frames(StackId stack, void *const **frames) {
    stack = native_part(stack);
    *frames = stack ? stack_at(stack)->frames : NULL;
    return stack ? stack_at(stack)->depth : 0;
}

static void send_one(const Attachment *attachment, StackId id) {
    Stack *stack = stack_at(id), *native = stack_at(native_part(id));
    StackRecord record = {.stack = id, .depth = native->depth, .outer = stack->outer, .is_python = stack->is_python};
    for (uint32_t i = 0; i < native->depth; i++) {
        record.frames[i] = located_frames(native)[i];
        module_send(attachment, record.frames[i].module);
    }
    if (run_append(RECORD_STACK, attachment->number, &record, sizeof record, (const char *[]){kernel_frames(stack)}, 1))
        stack->sent_by = attachment->number;
}

/* The outermost that has not been sent goes first. */
void stack_send(const Attachment *attachment, StackId id) {
    for (StackId sent = 0; id && sent != id && stack_at(id)->sent_by != attachment->number;) {
        StackId next = id;
        for (StackId outer;
             (outer = stack_at(next)->outer) && outer != sent && stack_at(outer)->sent_by != attachment->number;)
            next = outer;
        send_one(attachment, sent = next);
    }
}
