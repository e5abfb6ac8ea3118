/* The CUDA symbols that this library exports. Each passes its record to one trampoline, which lays the argument
 * registers out for preload_call: the API table, and not a prototype, says what they mean.
 *
 * A runtime symbol exists once for each version of cudart, so a process with both reaches the right one. None has a
 * default version, so a program that probes for CUDA with dlsym does not find it here. */
#include "interposer/hooks/preload.h"

#ifndef __x86_64__
#error "cudaguard's trampoline is written for x86-64"
#endif

// clang-format off
#define PUSH(source) "push " source "\n.cfi_adjust_cfa_offset 8\n"

__asm__(".pushsection .text\n"
        ".type trampoline, @function\n"
        "trampoline:\n"
        ".cfi_startproc\n"
        PUSH("$0") PUSH("%r9") PUSH("%r8") PUSH("%rcx") PUSH("%rdx") PUSH("%rsi") PUSH("%rdi")
        "mov %r11, %rdi\n"
        "mov %rsp, %rsi\n"
        "call preload_call\n"
        "add $56, %rsp\n"
        ".cfi_adjust_cfa_offset -56\n"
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
            "endbr64\n" \
            "lea symbol_" #major "_" #function "(%rip), %r11\n" \
            "jmp trampoline\n" \
            ".popsection\n" \
            ".symver stub_" #major "_" #function ", " #function "@" version ", remove\n");

#define RUNTIME(function) SYMBOL(function, 12, "libcudart.so.12") SYMBOL(function, 13, "libcudart.so.13")
#define DRIVER(function) SYMBOL(function, 0, "CUDAGUARD_DRIVER")
// clang-format on

#include "driver_symbols.def"
#include "runtime_symbols.def"
