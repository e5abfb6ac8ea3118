/* Bare system calls keep this clear of other preloads, and of cudaguard's own hooks. */
#include "interposer/channel/mute.h"

#include "interposer/common/processor.h"

#include <elf.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { HEAD_BYTES = 256, NESTED_SCRIPTS = 4 };

static bool read_at(int file, void *bytes, size_t count, size_t offset) {
    return syscall(SYS_pread64, file, bytes, count, offset) == (long)count;
}

static bool is_dynamic(int file, const Elf64_Ehdr *header) {
    Elf64_Phdr segment;
    if (header->e_ident[EI_CLASS] != ELFCLASS64 || header->e_machine != PROCESSOR_ELF_MACHINE)
        return false;
    for (size_t i = 0; i < header->e_phnum; i++)
        if (read_at(file, &segment, sizeof segment, header->e_phoff + i * sizeof segment) &&
            segment.p_type == PT_INTERP)
            return true;
    return false;
}

/* The loader then ignores LD_PRELOAD. */
static bool gains_privileges(const char *path) {
    struct stat about;
    return stat(path, &about) == 0 &&
           ((about.st_mode & S_ISUID && about.st_uid != getuid()) ||
            (about.st_mode & S_ISGID && about.st_gid != getgid()) ||
            (getuid() != 0 && syscall(SYS_getxattr, path, "security.capability", NULL, 0) > 0));
}

static bool resolve(int folder, const char *name, char path[PATH_MAX]) {
    char link[sizeof "/proc/self/fd/2147483647"];
    int file = *name ? (int)syscall(SYS_openat, folder, name, O_PATH | O_CLOEXEC) : folder;
    (void)snprintf(link, sizeof link, "/proc/self/fd/%d", file);
    long length = syscall(SYS_readlinkat, AT_FDCWD, link, path, PATH_MAX - 1);
    if (*name && file >= 0)
        syscall(SYS_close, file);
    path[length > 0 ? length : 0] = '\0';
    struct stat about;
    return stat(path, &about) == 0 && S_ISREG(about.st_mode) && access(path, X_OK) == 0;
}

static bool search(const char *name, char path[PATH_MAX]) {
    const char *folder = getenv("PATH");
    for (folder = folder ? folder : "/bin:/usr/bin";; folder++) {
        int length = (int)strcspn(folder, ":");
        if (snprintf(path, PATH_MAX, "%.*s%s%s", length, folder, length ? "/" : "", name) < PATH_MAX &&
            resolve(AT_FDCWD, path, path))
            return true;
        if (!*(folder += length))
            return false;
    }
}

static bool is_mute(char path[PATH_MAX], int scripts) {
    union {
        Elf64_Ehdr header;
        char text[HEAD_BYTES + 1];
    } head = {.text = ""};
    int file = (int)syscall(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
    read_at(file, head.text, HEAD_BYTES, 0);
    bool is_static = strncmp(head.text, ELFMAG, SELFMAG) == 0 && !is_dynamic(file, &head.header);
    if (file >= 0)
        syscall(SYS_close, file);
    if (strncmp(head.text, "#!", 2) != 0)
        return is_static || gains_privileges(path);
    char *interpreter = head.text + 2 + strspn(head.text + 2, " \t");
    interpreter[strcspn(interpreter, " \t\n")] = '\0';
    return scripts < NESTED_SCRIPTS && resolve(AT_FDCWD, interpreter, path) && is_mute(path, scripts + 1);
}

bool mute_find(Executable program, char path[PATH_MAX]) {
    bool searches = program.searches_path && !strchr(program.name, '/');
    return (searches ? search(program.name, path) : resolve(program.folder, program.name, path)) && is_mute(path, 0);
}
