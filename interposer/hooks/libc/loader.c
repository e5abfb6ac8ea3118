/* dlopen and dlclose. A CUDA runtime opens the driver at its first call. If the preloaded symbols did not see that
 * call, only CUPTI can see this runtime's calls, and the launcher makes sure that it did. */
#include "interposer/hooks/next.h"
#include "interposer/state/kernels.h"
#include "interposer/state/modules.h"
#include "interposer/state/threads.h"

#include <dlfcn.h>
#include <errno.h>
#include <string.h>

static void note_opener(const void *caller) {
    int saved_errno = errno;
    Module module = module_at((uintptr_t)caller);
    bool is_shared_runtime = module.name && strncmp(module.name, "libcudart", strlen("libcudart")) == 0;
    if (module.name && (module.owner < OWNER_LIBRARY || is_shared_runtime))
        channel_note_driver_opener(module.path);
    errno = saved_errno;
}

/* Returns the function to go on to. */
__attribute__((used)) static void *before_dlopen(const char *path, const void *caller) {
    static void *_Atomic next;
    if (path && !thread_role.in_call && strncmp(basename(path), "libcuda.so", strlen("libcuda.so")) == 0)
        note_opener(caller);
    return next ? next : next_libc_function(&next, "dlopen");
}

/* dlopen searches the folders that its caller's file names, so it must find the same return address. */
// clang-format off
__asm__(".pushsection .text\n"
        ".p2align 2\n"
        ".globl dlopen\n"
        ".type dlopen, @function\n"
        "dlopen:\n"
        ".cfi_startproc\n"
#ifdef __x86_64__
        "endbr64\n"
        "sub $24, %rsp\n"
        ".cfi_adjust_cfa_offset 24\n"
        "mov %rdi, (%rsp)\n"
        "mov %rsi, 8(%rsp)\n"
        "mov 24(%rsp), %rsi\n"
        "call before_dlopen\n"
        "mov (%rsp), %rdi\n"
        "mov 8(%rsp), %rsi\n"
        "add $24, %rsp\n"
        ".cfi_adjust_cfa_offset -24\n"
        "jmp *%rax\n"
#else
        "bti c\n"
        "stp x29, x30, [sp, -32]!\n"
        ".cfi_adjust_cfa_offset 32\n"
        ".cfi_offset 29, -32\n"
        ".cfi_offset 30, -24\n"
        "stp x0, x1, [sp, 16]\n"
        "mov x1, x30\n"
        "bl before_dlopen\n"
        "mov x16, x0\n"
        "ldp x0, x1, [sp, 16]\n"
        "ldp x29, x30, [sp], 32\n"
        ".cfi_restore 29\n"
        ".cfi_restore 30\n"
        ".cfi_adjust_cfa_offset -32\n"
        "br x16\n"
#endif
        ".cfi_endproc\n"
        ".size dlopen, . - dlopen\n"
        ".popsection\n");
// clang-format on

/* Another library's kernels may come to lie at the same addresses. */
REPLACE(int, dlclose, (void *library)) {
    int result = NEXT(dlclose)(library);
    kernels_invalidate();
    return result;
}
