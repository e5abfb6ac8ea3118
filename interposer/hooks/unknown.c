#include "interposer/hooks/unknown.h"

#include "interposer/common/guest.h"
#include "interposer/common/imports.h"
#include "interposer/hooks/subscriptions.h"
#include "interposer/state/lock.h"
#include "interposer/state/modules.h"
#include "interposer/state/tracker.h"

#include <string.h>

/* nvcc's own entry points begin with underscores, and do no work that others do not show. */
bool unknown_is_function(const char *name) {
    return *name != '_' && (is_runtime_name(name) || is_driver_name(name)) && !api_knows_symbol(name);
}

__attribute__((noinline)) void unknown_note_call(const char *name) {
    KEEP_ERRNO;
    StackId stack = channel_stack_capture();
    state_lock();
    tracker_note_unknown_call();
    if (module_of_caller(stack).owner < OWNER_LIBRARY)
        channel_gap("calls of %s, which is newer than this cudaguard", name);
    state_unlock();
}

static Owner owner_of(const struct link_map *object) {
    return module_at((uintptr_t)object->l_ld).owner;
}

static void check_import(const Import *import) {
    if (!unknown_is_function(import->name) || subscriptions_report_unknown(import->name))
        return;
    const struct link_map *definer = imports_definer(import->name);
    if (definer && owner_of(definer) >= OWNER_RUNTIME && owner_of(import->object) < OWNER_LIBRARY)
        channel_gap("any calls of %s, which is newer than this cudaguard", import->name);
}

static int check_while_none_unloads(struct dl_phdr_info *first, size_t size, void *unused) {
    (void)first, (void)size, (void)unused;
    imports_visit(check_import);
    return 1;
}

void unknown_check_imports(void) {
    dl_iterate_phdr(check_while_none_unloads, NULL);
}
