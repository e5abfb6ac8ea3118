/* nvcc links cudart into a program unless told otherwise, and nothing can be preloaded in front of that copy. So each
 * of its functions, found in the file's own symbol table, is made to begin with a jump to the one that a shared
 * cudart's caller would reach. None of the copy's code runs after that.
 *
 * This must happen after a file is mapped and before its constructors register its kernels. Each file's _init calls
 * __gmon_start__ just then, if anything defines it. */
#include "interposer/common/export.h"
#include "interposer/common/guest.h"
#include "interposer/common/imports.h"
#include "interposer/common/symbol_table.h"
#include "interposer/simulator/machine/notes.h"
#include "interposer/simulator/machine/runtime_version.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#ifdef __x86_64__
/* movabs $target, %r11; jmp *%r11 */
typedef struct __attribute__((packed)) {
    unsigned char load[2];
    void *target;
    unsigned char jump[3];
} Jump;
#define JUMP_TO(target) ((Jump){{0x49, 0xbb}, target, {0x41, 0xff, 0xe3}})
/* A shorter function is followed by padding, if it starts where functions are aligned. */
#define HAS_ROOM(function, bytes) ((bytes) >= sizeof(Jump) || (uintptr_t)(function) % 16 == 0)
#else
/* ldr x16, target; br x16 */
typedef struct {
    uint32_t load, jump;
    void *target;
} Jump;
#define JUMP_TO(target) ((Jump){0x58000050, 0xd61f0200, target})
#define HAS_ROOM(function, bytes) ((bytes) >= sizeof(Jump))
#endif

static const char *function_name(const SymbolTable *table, const Elf64_Sym *symbol) {
    bool is_defined = ELF64_ST_TYPE(symbol->st_info) == STT_FUNC && symbol->st_shndx != SHN_UNDEF &&
                      symbol->st_name < table->name_bytes;
    return is_defined ? table->names + symbol->st_name : "";
}

static bool defines(const SymbolTable *table, const char *name) {
    for (const Elf64_Sym *symbol = table->symbols; symbol < table->symbols + table->count; symbol++)
        if (*function_name(table, symbol) == *name && strcmp(function_name(table, symbol), name) == 0)
            return true;
    return false;
}

/* Another thread may be running in the same page. */
static bool write_jump(char *function, size_t bytes, void *target) {
    char *page = function - (uintptr_t)function % (uintptr_t)getpagesize();
    size_t span = (size_t)(function - page) + sizeof(Jump);
    // NOLINTBEGIN(clang-analyzer-security.MmapWriteExec)
    if (!HAS_ROOM(function, bytes) || mprotect(page, span, PROT_READ | PROT_WRITE | PROT_EXEC) != 0)
        return false;
    // NOLINTEND(clang-analyzer-security.MmapWriteExec)
    memcpy(function, &JUMP_TO(target), sizeof(Jump));
    __builtin___clear_cache(function, function + sizeof(Jump));
    return mprotect(page, span, PROT_READ | PROT_EXEC) == 0;
}

/* One that is newer than the simulator stays as it is. It asks for the real driver's tables, and is named then. */
static void redirect(const SymbolTable *table, uintptr_t base, void *simulator) {
    int major = defines(table, "cudaGetDeviceProperties_v2") ? 12 : 13;
    machine_note_static_runtime(major);
    for (const Elf64_Sym *symbol = table->symbols; symbol < table->symbols + table->count; symbol++) {
        const char *name = function_name(table, symbol);
        void *own = is_runtime_name(name) ? dlsym(simulator, name) : NULL;
        if (!own)
            continue;
        void *hook = dlvsym(RTLD_DEFAULT, name, major == 12 ? "libcudart.so.12" : "libcudart.so.13");
        Dl_info about;
        bool is_guards = hook && dladdr(hook, &about) && strstr(about.dli_fname, "/libcudaguard");
        if (!write_jump((char *)base + symbol->st_value, symbol->st_size, is_guards ? hook : own))
            machine_note_unsupported("a static CUDA runtime whose code cannot be changed");
    }
    (void)dlerror();
}

static void *own_handle(void) {
    Dl_info about;
    return dladdr((void *)own_handle, &about) ? dlopen(about.dli_fname, RTLD_LAZY | RTLD_NOLOAD) : NULL;
}

/* The simulator defines these too, and a shared cudart's symbols are not asked for. */
static bool holds_runtime(const SymbolTable *table) {
    return table->count && defines(table, "__cudaRegisterFatBinaryEnd") && defines(table, "cudaGetLastError") &&
           !defines(table, "machine_note_static_runtime");
}

/* Bare system calls, since a sanitizer that replaces the others may not have started. */
static void inspect(const struct link_map *object) {
    int file =
        (int)syscall(SYS_openat, AT_FDCWD, *object->l_name ? object->l_name : "/proc/self/exe", O_RDONLY | O_CLOEXEC);
    long bytes = file >= 0 ? syscall(SYS_lseek, file, 0, SEEK_END) : 0;
    char *mapping = bytes > (long)sizeof(Elf64_Ehdr)
                        ? (char *)syscall(SYS_mmap, NULL, bytes, PROT_READ, MAP_PRIVATE, file, 0)
                        : MAP_FAILED;
    if (file >= 0)
        syscall(SYS_close, file);
    if (mapping == MAP_FAILED)
        return;
    SymbolTable table = symbol_table_in(mapping, (size_t)bytes);
    if (holds_runtime(&table))
        redirect(&table, object->l_addr, own_handle());
    syscall(SYS_munmap, mapping, bytes);
}

/* cudart opens the driver, so a file that does not import dlopen has none. */
static void inspect_if_likely(const struct link_map *object) {
    KEEP_ERRNO;
    if (object && imports_has(object, "dlopen"))
        inspect(object);
}

/* The program itself may define the name, for gprof, and is seen to by the constructor. */
EXPORT(void, __gmon_start__, (void)) {
    Dl_info about;
    struct link_map *object = NULL;
    if (dladdr1(__builtin_return_address(0), &about, (void **)&object, RTLD_DL_LINKMAP) && object->l_prev)
        inspect_if_likely(object);
}

__attribute__((constructor)) static void inspect_program(void) {
    inspect_if_likely(_r_debug.r_map);
}
