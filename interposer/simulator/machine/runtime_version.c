#include "interposer/simulator/machine/runtime_version.h"

#include <cuda_runtime_api.h>
#include <link.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

static int needed_runtime(const struct dl_phdr_info *object, const ElfW(Dyn) * entries) {
    static const char prefix[] = "libcudart.so.";
    ElfW(Addr) strings = 0;
    for (const ElfW(Dyn) *entry = entries; entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == DT_STRTAB)
            strings = entry->d_un.d_ptr;
    if (strings < object->dlpi_addr) /* the loader relocates only a writable table */
        strings += object->dlpi_addr;
    for (const ElfW(Dyn) *entry = entries; entry->d_tag != DT_NULL; entry++) {
        const char *name = (const char *)(strings + entry->d_un.d_val);
        if (entry->d_tag == DT_NEEDED && strncmp(name, prefix, sizeof prefix - 1) == 0)
            return (int)strtol(name + sizeof prefix - 1, NULL, 10);
    }
    return 0;
}

static int visit_object(struct dl_phdr_info *object, size_t size, void *unused) {
    (void)size, (void)unused;
    for (int i = 0; i < object->dlpi_phnum; i++)
        if (object->dlpi_phdr[i].p_type == PT_DYNAMIC)
            return needed_runtime(object, (const ElfW(Dyn) *)(object->dlpi_addr + object->dlpi_phdr[i].p_vaddr));
    return 0;
}

static atomic_int major;

void machine_note_static_runtime(int version) {
    major = version;
}

/* Symbol versions do not survive forwarding by name, so this asks which runtime the program was linked with. */
int machine_runtime_major(void) {
    if (!major)
        major = dl_iterate_phdr(visit_object, NULL);
    return major ? major : CUDART_VERSION / 1000;
}
