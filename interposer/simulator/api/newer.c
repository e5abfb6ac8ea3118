/* A program that imports a function newer than the API table would die in the loader, since this library stands in for
 * the one that has it. So each such import is bound to a stand-in that fails and names it.
 *
 * That must be done before the program is relocated, and so before any constructor. The loader relocates this library
 * before those that link it, and runs the resolver of an indirect function as it does. The C library is not ready. */
#include "interposer/common/imports.h"
#include "interposer/simulator/api/unsupported.h"

#include <fcntl.h>
#include <stdint.h>
#include <sys/syscall.h>

enum { STAND_INS = 32 };

static const char *names[STAND_INS];
static int name_count;

static int refuse_newer(int index) {
    const char *name = index < STAND_INS - 1 || name_count == STAND_INS ? names[index] : "a function of a newer CUDA";
    return unsupported_refuse(name, is_runtime_name(names[index]));
}

#define EIGHT(X, n) X(n, 0) X(n, 1) X(n, 2) X(n, 3) X(n, 4) X(n, 5) X(n, 6) X(n, 7)
#define EACH(X) EIGHT(X, 0) EIGHT(X, 1) EIGHT(X, 2) EIGHT(X, 3)
#define DEFINE(eights, ones)                                                                                           \
    static int stand_in_##eights##ones(void) {                                                                         \
        return refuse_newer(8 * (eights) + (ones));                                                                    \
    }
#define CASE(eights, ones)                                                                                             \
    case 8 * (eights) + (ones): return (uintptr_t)stand_in_##eights##ones;

EACH(DEFINE)

/* Those past the last share it. */
static uintptr_t take_stand_in(const char *name) {
    int index = name_count < STAND_INS ? name_count : STAND_INS - 1;
    name_count++;
    names[index] = name;
    switch (index) {
        EACH(CASE)
    default: return 0;
    }
}

static long system_call(long number, long a, long b, long c, long d) {
#ifdef __x86_64__
    register long fourth __asm__("r10") = d;
    __asm__ volatile("syscall" : "+a"(number) : "D"(a), "S"(b), "d"(c), "r"(fourth) : "rcx", "r11", "memory");
    return number;
#else
    register long x8 __asm__("x8") = number, x0 __asm__("x0") = a, x1 __asm__("x1") = b;
    register long x2 __asm__("x2") = c, x3 __asm__("x3") = d;
    __asm__ volatile("svc 0" : "+r"(x0) : "r"(x8), "r"(x1), "r"(x2), "r"(x3) : "memory");
    return x0;
#endif
}

/* The loader does not look up a local, hidden symbol, but adds its value to the object's address. The table is
 * read-only, except through the process's own memory file. */
static void bind_if_missing(const Import *import) {
    if (imports_definer(import->name))
        return;
    Elf64_Sym bound = *import->symbol;
    bound.st_info = ELF64_ST_INFO(STB_LOCAL, STT_FUNC);
    bound.st_other = STV_HIDDEN;
    bound.st_value = take_stand_in(import->name) - import->object->l_addr;
    long memory = system_call(SYS_openat, AT_FDCWD, (long)"/proc/self/mem", O_WRONLY | O_CLOEXEC, 0);
    system_call(SYS_pwrite64, memory, (long)&bound, sizeof bound, (long)import->symbol);
    system_call(SYS_close, memory, 0, 0, 0);
}

__attribute__((used)) static int (*resolve_early(void))(void) {
    imports_visit(bind_if_missing);
    return stand_in_00;
}

static int early(void) __attribute__((ifunc("resolve_early")));
__attribute__((used)) static int (*const makes_the_loader_resolve)(void) = early;
