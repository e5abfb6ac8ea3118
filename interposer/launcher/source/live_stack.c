#include "interposer/launcher/source/live_stack.h"

#include "interposer/channel/protocol.h"
#include "interposer/launcher/source/frames.h"
#include "report/files.h"

#include <elfutils/libdwfl.h>

struct LiveProcess {
    Symbols *symbols;
    int id;
    Dwfl *session;
    bool is_attached;
    GArray *addresses; /* of the thread being read */
};

LiveProcess *live_process_open(Symbols *symbols, int process) {
    static const Dwfl_Callbacks callbacks = {.find_elf = dwfl_linux_proc_find_elf,
                                             .find_debuginfo = dwfl_standard_find_debuginfo};
    LiveProcess *live = g_new(LiveProcess, 1);
    *live = (LiveProcess){.symbols = symbols,
                          .id = process,
                          .session = dwfl_begin(&callbacks),
                          .addresses = g_array_new(false, false, sizeof(Address))};
    live->is_attached = dwfl_linux_proc_report(live->session, process) == 0 &&
                        dwfl_report_end(live->session, NULL, NULL) == 0 &&
                        dwfl_linux_proc_attach(live->session, process, false) == 0;
    return live;
}

void live_process_free(LiveProcess *live) {
    dwfl_end(live->session);
    g_array_unref(live->addresses);
    g_free(live);
}

static int take_frame(Dwfl_Frame *frame, void *data) {
    LiveProcess *live = data;
    Dwarf_Addr counter, bias;
    bool is_exact;
    if (!dwfl_frame_pc(frame, &counter, &is_exact))
        return DWARF_CB_ABORT;
    counter -= !is_exact;
    Dwfl_Module *image = dwfl_addrmodule(live->session, counter);
    const char *path = image && dwfl_module_getelf(image, &bias)
                           ? dwfl_module_info(image, NULL, NULL, NULL, NULL, NULL, NULL, NULL)
                           : NULL;
    Address address = path ? (Address){symbols_open(live->symbols, path, -1, 0), counter - bias, NULL, NULL}
                           : (Address){.offset = counter};
    g_array_append_val(live->addresses, address);
    return live->addresses->len < STACK_DEPTH ? DWARF_CB_OK : DWARF_CB_ABORT;
}

/* ptrace would wait for ever for a thread in an uninterruptible sleep, as one in a stuck driver is. */
static bool can_stop(const LiveProcess *live, int thread) {
    g_autofree char *path = g_strdup_printf("/proc/%d/task/%d/status", live->id, thread), *status = NULL;
    return g_file_get_contents(path, &status, NULL, NULL) &&
           (strstr(status, "\nState:\tS") || strstr(status, "\nState:\tR"));
}

char *live_process_describe(LiveProcess *live, int thread) {
    g_array_set_size(live->addresses, 0);
    if (live->is_attached && can_stop(live, thread))
        dwfl_getthread_frames(live->session, thread, take_frame, live);
    g_auto(Backtrace) backtrace = backtrace_resolve(live->addresses);
    const StackFrame *own = &backtrace.own;
    if (!own->place.line)
        return g_strdup(own->function);
    return g_strdup_printf("%s at %s:%d", own->function ? own->function : "??", path_shown(own->place.file),
                           own->place.line);
}
