/* Reads the calling thread's Python frames. They stand still while it is in C, so this needs no interpreter lock, and
 * it calls only functions that read. */
#include "interposer/channel/channel.h"
#include "interposer/common/export.h"
#include "interposer/common/hash.h"
#include "interposer/state/lock.h"

#include <dlfcn.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/types.h>

enum { DEEPEST = 128, NAME_BYTES = 128, PATH_BYTES = 1024, POINTER_TAGS = 3 };

/* Offsets, as _cudaguard/frames.py has found them. */
typedef struct {
    int64_t current, current_within;  /* in a thread's state; the second, unless -1, in what that points to */
    int64_t previous, code, position; /* in a frame */
    int64_t position_unit;            /* of an int; 0 if the position is a pointer into the bytecode */
    int64_t type, file, name, first_line, bytecode; /* in a code object */
    int64_t code_type;
} Layout;

typedef struct {
    const char *code;
    int position;
} Frame;

static Layout layout;
static const char *(*thread_state)(void);
static int (*line_at)(const void *code, int position);
static ssize_t (*length_of)(const void *text);
static uint32_t (*character_at)(const void *text, ssize_t index);
static void *(*call_object)(void *function, void *arguments, void *options);
static _Atomic StackId lent; /* by the thread that waits for a backward pass */

static const char *pointer_at(const char *object, int64_t offset) {
    return *(const char *const *)(object + offset);
}

static int list_frames(Frame frames[DEEPEST]) {
    const char *frame = thread_state();
    frame = frame ? pointer_at(frame, layout.current) : NULL;
    frame = frame && layout.current_within >= 0 ? pointer_at(frame, layout.current_within) : frame;
    int count = 0;
    for (; frame && count < DEEPEST; frame = pointer_at(frame, layout.previous)) {
        const char *code = (const char *)((uintptr_t)pointer_at(frame, layout.code) & ~(uintptr_t)POINTER_TAGS);
        if (!code || (intptr_t)pointer_at(code, layout.type) != layout.code_type)
            continue;
        int64_t position = layout.position_unit ? *(const int *)(frame + layout.position) * layout.position_unit
                                                : pointer_at(frame, layout.position) - (code + layout.bytecode);
        frames[count++] = (Frame){code, (int)position};
    }
    return count;
}

/* Another code object may come to lie at the same address. */
static uint64_t key_of(uint64_t outer, Frame frame) {
    uint64_t line = *(const uint32_t *)(frame.code + layout.first_line);
    uint64_t key = (uintptr_t)frame.code + ((uintptr_t)pointer_at(frame.code, layout.file) << 17) +
                   (uintptr_t)pointer_at(frame.code, layout.name) * 8191 + (line << 48) +
                   ((uint64_t)frame.position << 32);
    key = hash_spread(outer ^ key);
    return key ^ key >> 32;
}

/* Python's own encoders allocate. A file name's bytes that are not UTF-8 are lone surrogates. */
static void encode(char *out, size_t room, const void *text) {
    enum { LONGEST = 4 };
    static const unsigned char leads[] = {0, 0xc0, 0xe0, 0xf0};
    char *end = out + room - LONGEST - 1;
    for (ssize_t i = 0, length = length_of(text); i < length && out < end; i++) {
        uint32_t point = character_at(text, i);
        int more = point >= 0xdc80 && point <= 0xdcff ? 0 : (point >= 0x80) + (point >= 0x800) + (point >= 0x10000);
        *out++ = (char)(leads[more] | point >> 6 * more);
        while (more--)
            *out++ = (char)(0x80 | (point >> 6 * more & 0x3f));
    }
    *out = '\0';
}

__attribute__((noinline)) static StackId add_frame(uint64_t key, Frame frame, StackId outer) {
    char name[NAME_BYTES], file[PATH_BYTES], text[NAME_BYTES + PATH_BYTES + 32];
    encode(name, sizeof name, pointer_at(frame.code, layout.name));
    encode(file, sizeof file, pointer_at(frame.code, layout.file));
    (void)snprintf(text, sizeof text, "%d\t0\t%s\t%s", line_at(frame.code, frame.position), name, file);
    return channel_python_add(key, text, outer);
}

/* Such a thread is named before it runs anything. */
static bool runs_backward_passes(void) {
    static THREAD_LOCAL bool is_known, does;
    char name[16] = "";
    if (!is_known)
        does = prctl(PR_GET_NAME, name) == 0 && strncmp(name, "pt_autograd", strlen("pt_autograd")) == 0;
    is_known = true;
    return does;
}

__attribute__((hot)) static StackId read_frames(void) {
    Frame frames[DEEPEST];
    int count = list_frames(frames);
    StackId base = lent && runs_backward_passes() ? lent : 0;
    uint64_t key = base;
    for (int i = count; i--;)
        key = key_of(key, frames[i]);
    StackId stack = count ? channel_python_find(key) : base;
    if (stack || !count)
        return stack;
    stack = base;
    key = base;
    for (int i = count; i--;) {
        key = key_of(key, frames[i]);
        StackId known = channel_python_find(key);
        stack = known ? known : add_frame(key, frames[i], stack);
    }
    return stack;
}

/* NULL when the interpreter is about to end, and to free the states of threads that still run. */
EXPORT(void, cudaguard_python_read_frames, (const Layout *found)) {
    if (found) {
        layout = *found;
        thread_state = dlsym(RTLD_DEFAULT, "PyGILState_GetThisThreadState");
        line_at = dlsym(RTLD_DEFAULT, "PyCode_Addr2Line");
        length_of = dlsym(RTLD_DEFAULT, "PyUnicode_GetLength");
        character_at = dlsym(RTLD_DEFAULT, "PyUnicode_ReadChar");
    }
    channel_read_python_with(found ? read_frames : NULL);
}

static void *call_lending(void *function, void *arguments, void *options) {
    StackId earlier = atomic_exchange(&lent, channel_stack_of_python());
    void *result = call_object(function, arguments, options);
    lent = earlier;
    return result;
}

/* The threads of a backward pass have no frames, or only those of a hook, and so get the caller's. This wraps the
 * function that waits for them. A wrapper in Python would show in tracebacks, and torch.compile would trace it. */
EXPORT(void *, cudaguard_python_lending_frames, (void *function)) {
    enum { TAKES_ARGUMENTS_AND_OPTIONS = 3 };
    static const struct {
        const char *name;
        void *(*call)(void *self, void *arguments, void *options);
        int flags;
        const char *description;
    } method = {"run_backward", call_lending, TAKES_ARGUMENTS_AND_OPTIONS, NULL};
    void *(*make)(const void *, void *, void *) = dlsym(RTLD_DEFAULT, "PyCFunction_NewEx");
    call_object = dlsym(RTLD_DEFAULT, "PyObject_Call");
    return make(&method, function, NULL);
}
