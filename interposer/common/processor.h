/* What differs between x86-64 and arm64, apart from assembly language. */
#ifndef INTERPOSER_COMMON_PROCESSOR_H
#define INTERPOSER_COMMON_PROCESSOR_H

#include <elf.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>

#if defined(__x86_64__)

enum { PROCESSOR_ELF_MACHINE = EM_X86_64, ADDRESS_BITS = 47 };

/* The instructions that load the number of execve or execveat, for the kernel or for syscall(). */
#define EXEC_NUMBER_LOADS(X)                                                                                           \
    X("\xb8\x3b\0\0\0"), X("\xbf\x3b\0\0\0"), X("\xc7\xc0\x3b\0\0\0"), X("\x6a\x3b\x58"), X("\xb8\x42\x01\0\0"),       \
        X("\xbf\x42\x01\0\0")

static inline void processor_pause(void) {
    __builtin_ia32_pause();
}

static inline uintptr_t fault_instruction(const ucontext_t *context) {
    return (uintptr_t)context->uc_mcontext.gregs[REG_RIP];
}

static inline uintptr_t fault_stack_pointer(const ucontext_t *context) {
    return (uintptr_t)context->uc_mcontext.gregs[REG_RSP];
}

static inline bool fault_was_write(const ucontext_t *context) {
    enum { WRITE = 1 << 1 };
    return context->uc_mcontext.gregs[REG_ERR] & WRITE;
}

#elif defined(__aarch64__)

enum { PROCESSOR_ELF_MACHINE = EM_AARCH64, ADDRESS_BITS = 48 };

/* mov of 221 or 281 to x8, w8 or x0 */
#define EXEC_NUMBER_LOADS(X)                                                                                           \
    X("\xa8\x1b\x80\xd2"), X("\xa8\x1b\x80\x52"), X("\xa0\x1b\x80\xd2"), X("\x28\x23\x80\xd2"), X("\x28\x23\x80\x52"), \
        X("\x20\x23\x80\xd2")

static inline void processor_pause(void) {
    __asm__ volatile("yield");
}

static inline uintptr_t fault_instruction(const ucontext_t *context) {
    return context->uc_mcontext.pc;
}

static inline uintptr_t fault_stack_pointer(const ucontext_t *context) {
    return context->uc_mcontext.sp;
}

/* The syndrome register is one of the records that follow the general registers. */
static inline bool fault_was_write(const ucontext_t *context) {
    enum { WRITE = 1 << 6 };
    const struct _aarch64_ctx *record = (const void *)context->uc_mcontext.__reserved;
    while (record->magic && record->magic != ESR_MAGIC)
        record = (const void *)((const char *)record + record->size);
    return record->magic && ((const struct esr_context *)record)->esr & WRITE;
}

#else
#error "cudaguard is written for x86-64 and arm64"
#endif

enum { DEEPEST_STACK = 8 << 20 }; /* a thread's, by default */

#endif
