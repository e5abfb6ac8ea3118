/* The CUDA symbols that this library exports. Each passes its record to one trampoline, which lays the argument
 * registers out for preload_call: the API table, and not a prototype, says what they mean.
 *
 * A runtime symbol exists once for each version of cudart, so a process with both reaches the right one. None has a
 * default version, so a program that probes for CUDA with dlsym does not find it here. */
#include "interposer/hooks/preload.h"

// clang-format off
#ifdef __x86_64__
#define PUSH(source) "push " source "\n.cfi_adjust_cfa_offset 8\n"
#define CALL_WITH_ARGUMENTS \
    PUSH("$0") PUSH("%r9") PUSH("%r8") PUSH("%rcx") PUSH("%rdx") PUSH("%rsi") PUSH("%rdi") \
    "mov %r11, %rdi\n" \
    "mov %rsp, %rsi\n" \
    "call preload_call\n" \
    "add $56, %rsp\n" \
    ".cfi_adjust_cfa_offset -56\n"
#define GO_WITH(record) \
    "endbr64\n" \
    "lea " record "(%rip), %r11\n" \
    "jmp trampoline\n"
#else
#define CALL_WITH_ARGUMENTS \
    "stp x0, x1, [sp, -80]!\n" \
    ".cfi_adjust_cfa_offset 80\n" \
    "stp x2, x3, [sp, 16]\n" \
    "stp x4, x5, [sp, 32]\n" \
    "stp x6, x7, [sp, 48]\n" \
    "stp x29, x30, [sp, 64]\n" \
    ".cfi_offset 29, -16\n" \
    ".cfi_offset 30, -8\n" \
    "add x29, sp, 64\n" \
    "mov x0, x9\n" \
    "mov x1, sp\n" \
    "bl preload_call\n" \
    "ldp x29, x30, [sp, 64]\n" \
    ".cfi_restore 29\n" \
    ".cfi_restore 30\n" \
    "add sp, sp, 80\n" \
    ".cfi_adjust_cfa_offset -80\n"
#define GO_WITH(record) \
    "bti c\n" \
    "adrp x9, " record "\n" \
    "add x9, x9, :lo12:" record "\n" \
    "b trampoline\n"
#endif

__asm__(".pushsection .text.hot, \"ax\"\n"
        ".p2align 2\n"
        ".type trampoline, @function\n"
        "trampoline:\n"
        ".cfi_startproc\n"
        CALL_WITH_ARGUMENTS
        "ret\n"
        ".cfi_endproc\n"
        ".size trampoline, . - trampoline\n"
        ".popsection\n");

#define SYMBOL(function, major, version) \
    __attribute__((used)) static Symbol symbol_##major##_##function = {.name = #function, .runtime_major = major}; \
    __asm__(".pushsection .text\n" \
            ".globl stub_" #major "_" #function "\n" \
            ".type stub_" #major "_" #function ", @function\n" \
            "stub_" #major "_" #function ":\n" \
            GO_WITH("symbol_" #major "_" #function) \
            ".popsection\n" \
            ".symver stub_" #major "_" #function ", " #function "@" version ", remove\n");

#define RUNTIME(function) SYMBOL(function, 12, "libcudart.so.12") SYMBOL(function, 13, "libcudart.so.13")
#define DRIVER(function) SYMBOL(function, 0, "CUDAGUARD_DRIVER")
// clang-format on

#include "driver_symbols.def"
#include "runtime_symbols.def"
