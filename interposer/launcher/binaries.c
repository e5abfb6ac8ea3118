#include "interposer/launcher/binaries.h"

#include "interposer/channel/protocol.h"
#include "interposer/common/processor.h"

#include <fcntl.h>
#include <gelf.h>
#include <glib.h>
#include <string.h>
#include <unistd.h>

static bool section_holds(Elf *elf, const char *name, const char *text) {
    size_t names;
    for (Elf_Scn *section = NULL; elf_getshdrstrndx(elf, &names) == 0 && (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        if (!gelf_getshdr(section, &header) || g_strcmp0(elf_strptr(elf, names, header.sh_name), name) != 0)
            continue;
        const Elf_Data *data = elf_rawdata(section, NULL);
        return data && data->d_buf && memmem(data->d_buf, data->d_size, text, strlen(text));
    }
    return false;
}

static bool file_satisfies(const char *path, bool test(Elf *elf)) {
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(file, ELF_C_READ_MMAP, NULL);
    bool is_so = elf && test(elf);
    elf_end(elf);
    close(file);
    return is_so;
}

/* Stripping leaves the runtime's own error texts, and a program that links the shared one names it. cudaguard
 * itself has these words too. */
static bool embeds_runtime(Elf *elf) {
    return !section_holds(elf, ".dynstr", "libcudart.so") && section_holds(elf, ".rodata", "libcuda.so.1") &&
           section_holds(elf, ".rodata", "cudaErrorCudartUnloading") && !section_holds(elf, ".rodata", RUN_VARIABLE);
}

bool binary_embeds_runtime(const char *path) {
    return file_satisfies(path, embeds_runtime);
}

static bool names_runtime(Elf *elf) {
    return section_holds(elf, ".strtab", "__cudaRegisterFatBinaryEnd") &&
           section_holds(elf, ".strtab", "cudaGetLastError");
}

bool binary_names_runtime(const char *path) {
    return file_satisfies(path, names_runtime);
}

/* A packed program has no sections, and its code cannot be read. */
static bool is_legible(const char *bytes, size_t size) {
    const Elf64_Ehdr *header = (const void *)bytes;
    return size >= sizeof *header && header->e_machine == PROCESSOR_ELF_MACHINE && header->e_shnum;
}

/* A stripped static program names no function, but loads the number of execve or execveat into a register. */
bool binary_may_reach_cuda(const char *path) {
#define SIGN(bytes) {bytes, sizeof(bytes) - 1}
    static const struct {
        const char *bytes;
        size_t size;
    } signs[] = {SIGN("libcuda"),    SIGN("execv"),     SIGN("execl"),          SIGN("posix_spawn"),
                 SIGN("\0system\0"), SIGN("\0popen\0"), EXEC_NUMBER_LOADS(SIGN)};
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, false, NULL);
    if (!file || !is_legible(g_mapped_file_get_contents(file), g_mapped_file_get_length(file)))
        return true;
    for (size_t i = 0; i < G_N_ELEMENTS(signs); i++)
        if (memmem(g_mapped_file_get_contents(file), g_mapped_file_get_length(file), signs[i].bytes, signs[i].size))
            return true;
    return false;
}
