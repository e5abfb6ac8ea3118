/* The kernel is given cudaguard's handler with the program's mask and flags. The program sees only its own action. */
#include "interposer/hooks/libc/signals.h"

#include "interposer/checks/checks.h"
#include "interposer/common/guest.h"
#include "interposer/common/processor.h"
#include "interposer/hooks/libc/watch_faults.h"
#include "interposer/hooks/loader/next.h"
#include "interposer/python/python.h"
#include "interposer/state/address_space.h"
#include "interposer/state/modules.h"
#include "interposer/state/process.h"
#include "interposer/state/threads.h"

#include <signal.h>
#include <ucontext.h>

enum { STACK_WORDS_SEARCHED = 256 };

static struct sigaction programs_actions[2];
static atomic_bool is_watching;

static struct sigaction *programs_action(int number) {
    return &programs_actions[number == SIGBUS];
}

static bool is_watched(int number) {
    return is_watching && (number == SIGSEGV || number == SIGBUS);
}

static bool has_handler(const struct sigaction *action) {
    return action->sa_handler != SIG_DFL && action->sa_handler != SIG_IGN;
}

static void on_fault(int number, siginfo_t *about, void *context);

REPLACE(int, sigaction, (int number, const struct sigaction *action, struct sigaction *old)) {
    if (number == SIGPIPE && action)
        python_notice_start();
    if (!is_watched(number))
        return NEXT(sigaction)(number, action, old);
    struct sigaction before = *programs_action(number);
    if (action) {
        struct sigaction own = *programs_action(number) = *action;
        own.sa_sigaction = on_fault;
        own.sa_flags = (int)(((unsigned)own.sa_flags | SA_SIGINFO) & ~(unsigned)SA_RESETHAND);
        NEXT(sigaction)(number, &own, NULL);
    }
    if (old)
        *old = before;
    return 0;
}

static int set_directly(int number, const struct sigaction *action, struct sigaction *old) {
    return NEXT(sigaction)(number, action, old);
}

static sighandler_t set_handler(int number, sighandler_t handler, unsigned flags) {
    struct sigaction old;
    replace_sigaction(number, &(struct sigaction){.sa_handler = handler, .sa_flags = (int)flags}, &old);
    return old.sa_handler;
}

#define SIGNAL(name, flags)                                                                                            \
    REPLACE(sighandler_t, name, (int number, sighandler_t handler)) {                                                  \
        return is_watched(number) ? set_handler(number, handler, flags) : NEXT(name)(number, handler);                 \
    }

/* In a strict ISO mode, signal is __sysv_signal. */
// clang-format off
SIGNAL(signal, SA_RESTART)
SIGNAL(bsd_signal, SA_RESTART)
SIGNAL(ssignal, SA_RESTART)
SIGNAL(sysv_signal, SA_RESETHAND | SA_NODEFER)
SIGNAL(__sysv_signal, SA_RESETHAND | SA_NODEFER)
// clang-format on

static bool is_unreported_call(const ucontext_t *context) {
    return !thread_role.in_call && !thread_role.is_drivers && !process.unloaded && !channel_settings()->no_cupti &&
           modules_is_cuda_code((void *)fault_instruction(context)) &&
           module_at(fault_instruction(context)).owner == OWNER_DRIVER;
}

static void explain_unreported_call(const ucontext_t *context) {
    uintptr_t words[STACK_WORDS_SEARCHED];
    ssize_t bytes = address_read(words, fault_stack_pointer(context), sizeof words);
    StackId stack = channel_stack_of_fault(context);
    state_lock();
    check_unreported_crash(stack, words, bytes > 0 ? (size_t)bytes / sizeof *words : 0);
    state_unlock();
}

/* Virtual machines and garbage collectors fault on purpose, and often. */
static void explain(uintptr_t address, const ucontext_t *context) {
    Thread *thread = thread_known();
    Call *call = thread && thread_role.in_call && !thread->call.has_returned ? &thread->call : NULL;
    if (state_is_mine() || !(memory_may_be_tracked(address) || call || (thread && thread->failed_allocation.status)))
        return;
    KEEP_ERRNO;
    HostAccess access = {
        .address = address, .bytes = 1, .writes = fault_was_write(context), .stack = channel_stack_of_fault(context)};
    state_lock();
    check_host_fault(&access, call);
    state_unlock();
}

static void on_fault(int number, siginfo_t *about, void *context) {
    bool was_sent = about->si_code <= 0;
    if (!was_sent && process.runs_python && memory_may_be_tracked((uintptr_t)about->si_addr) &&
        watch_faults_resume((uintptr_t)about->si_addr, context))
        return;
    if (!was_sent && !state_is_mine() && is_unreported_call(context))
        explain_unreported_call(context);
    else if (!was_sent)
        explain((uintptr_t)about->si_addr, context);
    struct sigaction action = *programs_action(number);
    if (has_handler(&action)) {
        if ((unsigned)action.sa_flags & SA_RESETHAND)
            programs_action(number)->sa_handler = SIG_DFL;
        if (action.sa_flags & SA_SIGINFO)
            action.sa_sigaction(number, about, context);
        else
            action.sa_handler(number);
    } else if (!was_sent || action.sa_handler == SIG_DFL) {
        set_directly(number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL); /* and the instruction faults again */
        if (was_sent)
            (void)raise(number);
    }
}

void signals_watch_faults(void) {
    struct sigaction segmentation, bus;
    set_directly(SIGSEGV, NULL, &segmentation);
    set_directly(SIGBUS, NULL, &bus);
    is_watching = true;
    replace_sigaction(SIGSEGV, &segmentation, NULL);
    replace_sigaction(SIGBUS, &bus, NULL);
}
