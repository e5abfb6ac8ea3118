/* Loads the package _cudaguard into an interpreter, from an audit hook. That needs no variable and no sitecustomize, so
 * the program's sys.path stays as it is, and python -I is guarded too. */
#include "interposer/common/guest.h"
#include "interposer/python/python.h"

#include "interposer/channel/channel.h"
#include "interposer/common/export.h"
#include "interposer/hooks/loader/next.h"
#include "interposer/state/process.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>

enum { FILE_INPUT = 257, LACKS_KEPT = 8, LACK_BYTES = 300 };

typedef struct Object Object;
typedef int AuditHook(const char *event, Object *arguments, void *data);

static int (*add_audit_hook)(AuditHook *hook, void *data);
static void *(*thread_state)(void);
static int (*holds_lock)(void);
static atomic_bool has_package;

#define PYTHON(type, name, parameters) ((type(*) parameters)dlsym(RTLD_DEFAULT, #name))

static const char loader[] =
    "import sys\n"
    "if sys.version_info >= (3, 9):\n"
    "    from importlib import util\n"
    "    folder = library.rpartition('/')[0] + '/python/_cudaguard'\n"
    "    spec = util.spec_from_file_location('_cudaguard', folder + '/__init__.py')\n"
    "    package = sys.modules[spec.name] = util.module_from_spec(spec)\n"
    "    exec(spec.loader.source_to_code(spec.loader.get_data(spec.origin), spec.origin), vars(package))\n"
    "    package.start(library)\n";

static void load_package(void) {
    Dl_info self;
    void (*release)(Object *) = PYTHON(void, Py_DecRef, (Object *));
    Object *globals = PYTHON(Object *, PyDict_New, (void))();
    Object *path =
        dladdr(loader, &self) ? PYTHON(Object *, PyUnicode_DecodeFSDefault, (const char *))(self.dli_fname) : NULL;
    if (globals && path &&
        PYTHON(int, PyDict_SetItemString, (Object *, const char *, Object *))(globals, "library", path) == 0)
        release(PYTHON(Object *, PyRun_StringFlags,
                       (const char *, int, Object *, Object *, void *))(loader, FILE_INPUT, globals, globals, NULL));
    PYTHON(void, PyErr_Clear, (void))();
    release(path);
    release(globals);
}

/* site has then set the path up, and the script's folder is not yet on it. The others are for python -S, and for a .pth
 * file that imports them. */
static bool is_time_to_load(Object *arguments) {
    static const char *const modules[] = {"sitecustomize", "torch", "cupy", "pytest"};
    Object *name = PYTHON(Object *, PyTuple_GetItem, (Object *, ssize_t))(arguments, 0);
    for (size_t i = 0; i < sizeof modules / sizeof *modules; i++)
        if (PYTHON(int, PyUnicode_CompareWithASCIIString, (Object *, const char *))(name, modules[i]) == 0)
            return true;
    return false;
}

static int on_audit(const char *event, Object *arguments, IGNORED void *data) {
    static atomic_bool has_tried;
    if (!atomic_load_explicit(&has_tried, memory_order_relaxed) && strcmp(event, "import") == 0 &&
        is_time_to_load(arguments)) {
        has_tried = true;
        load_package();
    }
    return 0;
}

__attribute__((constructor)) static void find_interpreter(void) {
    add_audit_hook = dlsym(RTLD_DEFAULT, "PySys_AddAuditHook");
    thread_state = dlsym(RTLD_DEFAULT, "PyGILState_GetThisThreadState");
    holds_lock = dlsym(RTLD_DEFAULT, "PyGILState_Check");
    (void)dlerror();
}

/* A hook that is added before the interpreter has chosen its allocator crashes python -X dev at exit. */
void python_notice_start(void) {
    static atomic_bool has_hook;
    KEEP_ERRNO;
    if (add_audit_hook && !has_hook && channel_settings()->active && thread_state() && holds_lock() &&
        !atomic_exchange(&has_hook, true))
        add_audit_hook(on_audit, NULL);
}

/* What could not be hooked matters only once the process uses CUDA. */
static char lacks[LACKS_KEPT][LACK_BYTES];
static atomic_int lack_count;

static void send_lacks(void) {
    for (int i = 0; process.started && i < lack_count; i++)
        channel_gap("%s", lacks[i]);
}

/* The caller holds Python's lock. */
EXPORT(void, cudaguard_python_lacks, (const char *what)) {
    if (lack_count < LACKS_KEPT) {
        (void)snprintf(lacks[lack_count], LACK_BYTES, "%s", what);
        lack_count++;
    }
    send_lacks();
}

EXPORT(void, cudaguard_python_started, (void)) {
    has_package = true;
    process.runs_python = true;
}

void python_note_cuda(void) {
    send_lacks();
}

void python_check_coverage(void) {
    if (!has_package &&
        (next_loaded_library("libtorch_python", ".so", NULL) || next_loaded_library("memory_hook", ".so", NULL)))
        channel_gap("the arrays of PyTorch or CuPy in %s: cudaguard could not load its Python package there",
                    program_invocation_short_name);
}
