/* PyTorch's operators. Its dispatcher calls observers around each, as it does for its profiler. */
#include "interposer/python/torch.h"

#include "interposer/common/export.h"
#include "interposer/python/operators.h"
#include "interposer/python/python.h"
#include "interposer/python/torch_names.h"
#include "interposer/state/deferred.h"
#include "interposer/state/heap.h"
#include "interposer/state/process.h"
#include "interposer/state/threads.h"
#include "interposer/state/touches.h"
#include "interposer/state/tracker.h"

enum { TYPES = 64, INLINE_DIMENSIONS = 5, VALUE_BYTES = 16 };
/* A program that has made no stream after this many operators with kernels is spared the cost, until it makes one. */
enum { OPERATORS_ON_ONE_STREAM = 5000 };

/* Offsets and functions, as _cudaguard/torch_layout.py has found them. */
typedef struct {
    int64_t inputs, outputs;                    /* in a RecordFunction */
    int64_t none_tag, tensor_tag, list_tag;     /* of an IValue */
    int64_t items;                              /* in a list */
    int64_t storage, shape, offset, size, type; /* in a tensor */
    int64_t data, bytes;                        /* in a storage */
    uint64_t observer;
    const char *(*name)(const void *record);
    void (*disable)(uint64_t observer), (*enable)(uint64_t observer);
    uint8_t element_sizes[TYPES];
} Layout;

typedef struct {
    const char *payload;
    int32_t tag;
} Value;

_Static_assert(sizeof(Value) == VALUE_BYTES, "an IValue is two words");

typedef struct {
    const Value *begin, *end;
} Values;

typedef void Probe(const void *record, bool has_ended);

static Layout layout;
static THREAD_LOCAL Probe *probe;
static atomic_bool is_observing;
atomic_bool torch_is_attached;

#define FIELD(type, object, offset) (*(type const *)((const char *)(object) + (offset)))

static void observe(void) {
    process.skips_operators = false;
    if (!atomic_exchange(&is_observing, true))
        layout.enable(layout.observer);
}

void python_wake_operators(void) {
    if (torch_is_attached)
        observe();
}

void torch_keep_observing(void) {
    if (!is_observing)
        observe();
}

static void count_operator(void) {
    static atomic_uint count;
    if (process.has_streams || ++count != OPERATORS_ON_ONE_STREAM)
        return;
    layout.disable(layout.observer);
    process.skips_operators = true;
    is_observing = false;
    if (process.has_streams)
        observe();
}

/* Fails for a tensor without elements in CUDA's memory, and for a nested one, whose sizes are not these. */
static bool read_tensor(const char *tensor, Touch *touch, Origin *origin) {
    const char *storage = FIELD(const char *, tensor, layout.storage);
    uintptr_t data = storage ? FIELD(uintptr_t, storage, layout.data) : 0;
    if (!data || !memory_may_be_tracked(data))
        return false;
    size_t dimensions = FIELD(size_t, tensor, layout.shape);
    const int64_t *shape = (const int64_t *)(tensor + layout.shape) + 1;
    bool is_inline = dimensions <= INLINE_DIMENSIONS;
    shape = is_inline ? shape : FIELD(const int64_t *, shape, 0);
    uint64_t elements = 1;
    for (size_t i = 0; i < dimensions; i++)
        elements *= (uint64_t)shape[i];
    uint16_t type = FIELD(uint16_t, tensor, layout.type);
    size_t element = type < TYPES ? layout.element_sizes[type] : 0;
    View view = {data + FIELD(size_t, tensor, layout.offset) * element, element, dimensions, shape,
                 shape + (is_inline ? INLINE_DIMENSIONS : dimensions),  element};
    *origin = (Origin){tensor, data, FIELD(size_t, storage, layout.bytes)};
    return element && elements == FIELD(uint64_t, tensor, layout.size) && touch_set_view(touch, &view);
}

typedef void Visit(Operator *open, const char *tensor);

static void visit_tensors(Operator *open, const Value *value, Visit *visit) {
    Values items =
        value->tag == layout.list_tag ? FIELD(Values, value->payload, layout.items) : (Values){value, value + 1};
    for (const Value *item = items.begin; item < items.end; item++) {
        if (item->tag == layout.tensor_tag)
            visit(open, item->payload);
        else if (item->tag != layout.none_tag)
            break;
    }
}

static void add_input(Operator *open, const char *tensor) {
    Touch touch = {.mode = TOUCH_READS};
    Origin origin;
    if (read_tensor(tensor, &touch, &origin))
        operator_add(open, touch, origin);
}

static void add_inputs(Operator *open, const Value *inputs, size_t count) {
    const TorchUpdate *update = torch_update_of(open->operation.name, count);
    unsigned updated = update && (!update->if_true || FIELD(bool, &inputs[update->if_true], 0)) ? update->arguments : 0;
    for (size_t i = 0; i < count; i++, updated >>= 1) {
        int first = open->operation.count;
        visit_tensors(open, &inputs[i], add_input);
        while (updated & 1 && first < open->operation.count)
            open->operation.touches[first++].mode = TOUCH_WRITES;
        open->first_operands = i ? open->first_operands : open->operation.count;
    }
    open->inputs = open->operation.count;
}

__attribute__((used)) static void begin_operator(const void *record) {
    if (probe)
        probe(record, false);
    const char *name = torch_is_attached ? layout.name(record) : "";
    Operator *open = torch_is_followed(name) ? operator_begin(record, name) : NULL;
    if (!open)
        return;
    open->operation.explains_kernels = true;
    add_inputs(open, FIELD(const Value *, record, layout.inputs),
               FIELD(size_t, record, layout.inputs + sizeof(void *)));
}

/* An observer returns an empty unique_ptr, in memory that the caller provides. */
#ifdef __x86_64__
EXPORT(void *, cudaguard_torch_begin, (void **result, const void *record)) {
    *result = NULL;
    begin_operator(record);
    return result;
}
#else
// clang-format off
__asm__(".pushsection .text\n"
        ".p2align 2\n"
        ".globl cudaguard_torch_begin\n"
        ".type cudaguard_torch_begin, @function\n"
        "cudaguard_torch_begin:\n"
        "bti c\n"
        "str xzr, [x8]\n"
        "b begin_operator\n"
        ".popsection\n");
// clang-format on
#endif

/* `out` arguments are the first results, and may have been resized. Another result in an input's storage is a view. */
static void add_output(Operator *open, const char *tensor) {
    Touch touch = {.kernel = true, .mode = TOUCH_WRITES, .is_operand = true};
    Origin origin;
    if (!read_tensor(tensor, &touch, &origin))
        return;
    bool is_view = false, has_new_result = open->operation.count > open->inputs;
    for (int i = open->inputs - 1; i >= 0; i--) {
        if (open->origins[i].object == tensor && !has_new_result) {
            open->operation.touches[i] = touch;
            return;
        }
        is_view |= open->origins[i].storage == origin.storage;
    }
    if (!is_view)
        operator_add(open, touch, origin);
}

static void trim_block(IGNORED Operator *open, const char *tensor) {
    Origin origin;
    if (!read_tensor(tensor, &(Touch){0}, &origin) || origin.storage != torch_newest_block)
        return;
    torch_newest_block = 0;
    state_lock();
    tracker_trim_block(origin.storage, origin.storage_bytes);
    state_unlock();
}

/* The pinned allocator reports nothing. But an allocation that a new tensor gets has been taken from its last owner. */
static void renew_pinned(IGNORED Operator *open, const char *tensor) {
    Origin origin;
    if (!read_tensor(tensor, &(Touch){0}, &origin))
        return;
    StackId stack = channel_stack_capture();
    state_lock();
    const Allocation *whole = memory_at(origin.storage);
    if (whole && whole->space == SPACE_PINNED && memory_start(whole) == origin.storage)
        tracker_add_block(POOL_PYTORCH, origin.storage, memory_size(whole), stack);
    state_unlock();
}

static void visit_outputs(Operator *open, const void *record, Visit *visit) {
    Values outputs = FIELD(Values, record, layout.outputs);
    for (const Value *output = outputs.begin; output < outputs.end; output++)
        visit_tensors(open, output, visit);
}

/* A graph sets its generator's seed and offset at the capture and at each replay, and orders nothing between them. */
static bool sets_generator(const Operator *open) {
    return !open->is_nested && open->inputs == 1 && open->origins[0].storage_bytes == sizeof(int64_t) &&
           strcmp(open->operation.name, "aten::fill_") == 0;
}

static void settle_operands(Operator *open, const void *record) {
    Operation *operation = &open->operation;
    bool writes_first = torch_writes_first(operation->name), picks = torch_picks_elements(operation->name);
    if (!writes_first && !torch_is_collective(operation->name))
        visit_outputs(open, record, add_output);
    for (Touch *touch = operation->touches; touch < operation->touches + open->first_operands; touch++) {
        touch->mode = writes_first ? TOUCH_WRITES : touch->mode;
        if (picks)
            touch_set_partial(touch);
    }
    operation->count = sets_generator(open) ? 0 : operation->count;
}

EXPORT(void, cudaguard_torch_end, (const void *record, IGNORED void *context)) {
    if (probe)
        probe(record, true);
    Operator *open = operator_ending(record);
    if (!open)
        return;
    if (torch_newest_block)
        visit_outputs(open, record, trim_block);
    else if (torch_allocates(open->operation.name))
        visit_outputs(open, record, renew_pinned);
    torch_newest_block = 0;
    if (open->operation.moment.timeline) {
        settle_operands(open, record);
        count_operator();
    }
    operator_end(open);
}

/* Shows this thread's operators to the code that looks for the layout, until it is called with NULL. */
EXPORT(void, cudaguard_torch_probe, (Probe * look)) {
    probe = look;
}

/* The observer is registered, and disabled until the first block on a GPU. */
EXPORT(void, cudaguard_torch_attach, (const Layout *found)) {
    layout = *found;
    torch_is_attached = true;
    heap_skip_small_blocks();
    if (process.has_streams)
        observe();
}
