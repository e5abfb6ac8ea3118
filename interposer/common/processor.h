/* What differs between x86-64 and arm64, apart from assembly language. */
#ifndef INTERPOSER_COMMON_PROCESSOR_H
#define INTERPOSER_COMMON_PROCESSOR_H

#include <elf.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>

#if defined(__x86_64__)

enum { PROCESSOR_ELF_MACHINE = EM_X86_64, ADDRESS_BITS = 47 };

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

#endif
