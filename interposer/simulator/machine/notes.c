#include "interposer/simulator/machine/notes.h"

#include <stdatomic.h>

__attribute__((weak)) void cudaguard_note_unsupported(const char *what);
__attribute__((weak)) void cudaguard_note_unreadable(const char *why);
__attribute__((weak)) void cudaguard_note_simulated_call(void);

static atomic_bool has_refused;

void machine_note_unsupported(const char *what) {
    has_refused = true;
    if (cudaguard_note_unsupported)
        cudaguard_note_unsupported(what);
}

bool machine_has_refused(void) {
    return has_refused;
}

void machine_note_unreadable(const char *why) {
    if (cudaguard_note_unreadable)
        cudaguard_note_unreadable(why);
}

void machine_note_simulated_call(void) {
    if (cudaguard_note_simulated_call)
        cudaguard_note_simulated_call();
}
