/* A cubin is an ELF file. Variables are ordinary symbols. A kernel's parameters and launch bounds are attributes in the
 * section .nv.info.KERNEL, its register count is one in .nv.info, and .nv.shared.KERNEL is its static shared memory. */
#include "interposer/simulator/image/image.h"

#include "interposer/simulator/machine/list.h"

#include <elf.h>
#include <string.h>

enum {
    FORMAT_WITH_PAYLOAD = 4,
    ATTRIBUTE_MAX_THREADS = 0x05,
    ATTRIBUTE_PARAMETER = 0x17,
    ATTRIBUTE_REGISTERS = 0x2f,
    ATTRIBUTE_LARGE_PARAMETER = 0x45,
    RESERVED_SHARED_BYTES = 1024, /* sm_90 and later count these in the section's size */
};

typedef struct {
    uint8_t format, id;
    uint16_t payload_bytes;
    uint32_t words[];
} Attribute;

static const Elf64_Ehdr *header(const Cubin *cubin) {
    return (const Elf64_Ehdr *)cubin->bytes;
}

static const Elf64_Shdr *section_at(const Cubin *cubin, size_t index) {
    size_t offset = header(cubin)->e_shoff + index * sizeof(Elf64_Shdr);
    bool inside = index < header(cubin)->e_shnum && offset + sizeof(Elf64_Shdr) <= cubin->size;
    return inside ? (const Elf64_Shdr *)(cubin->bytes + offset) : NULL;
}

/* The bytes that a section has in the file. */
static size_t stored_bytes(const Cubin *cubin, const Elf64_Shdr *section) {
    bool stored = section && section->sh_type != SHT_NOBITS && section->sh_offset + section->sh_size <= cubin->size;
    return stored ? section->sh_size : 0;
}

static const char *string_at(const Cubin *cubin, size_t table_index, size_t offset) {
    const Elf64_Shdr *table = section_at(cubin, table_index);
    return offset < stored_bytes(cubin, table) ? cubin->bytes + table->sh_offset + offset : "";
}

static const Elf64_Shdr *find_section(const Cubin *cubin, const char *prefix, const char *name) {
    const Elf64_Shdr *section;
    for (size_t i = 0; (section = section_at(cubin, i)); i++) {
        const char *candidate = string_at(cubin, header(cubin)->e_shstrndx, section->sh_name);
        if (strncmp(candidate, prefix, strlen(prefix)) == 0 && strcmp(candidate + strlen(prefix), name) == 0)
            return section;
    }
    return NULL;
}

static const Elf64_Sym *find_symbol(const Cubin *cubin, const char *name, size_t *index) {
    const Elf64_Shdr *table = find_section(cubin, ".symtab", "");
    for (*index = 0; *index < stored_bytes(cubin, table) / sizeof(Elf64_Sym); ++*index) {
        const Elf64_Sym *symbol = (const Elf64_Sym *)(cubin->bytes + table->sh_offset) + *index;
        if (strcmp(string_at(cubin, table->sh_link, symbol->st_name), name) == 0)
            return symbol;
    }
    return NULL;
}

/* Steps to the next attribute that has a payload. */
static const Attribute *next_attribute(const Cubin *cubin, const Elf64_Shdr *section, size_t *offset) {
    size_t size = stored_bytes(cubin, section);
    while (*offset + sizeof(Attribute) <= size) {
        const Attribute *attribute = (const Attribute *)(cubin->bytes + section->sh_offset + *offset);
        *offset += sizeof(Attribute);
        if (attribute->format == FORMAT_WITH_PAYLOAD) {
            *offset += attribute->payload_bytes;
            return *offset <= size ? attribute : NULL;
        }
    }
    return NULL;
}

static void add_parameter(KernelFacts *facts, const Attribute *attribute) {
    size_t ordinal = attribute->words[1] & 0xffff;
    if (ordinal >= facts->parameter_count) {
        facts->parameters = must_resize(facts->parameters, (ordinal + 1) * sizeof *facts->parameters);
        while (facts->parameter_count <= ordinal)
            facts->parameters[facts->parameter_count++] = (KernelParameter){0};
    }
    size_t size = attribute->id == ATTRIBUTE_PARAMETER ? attribute->words[2] >> 18 : attribute->words[2] & 0xffff;
    facts->parameters[ordinal] = (KernelParameter){.offset = attribute->words[1] >> 16, .size = size};
}

static int register_count(const Cubin *cubin, const char *name) {
    size_t symbol = 0, offset = 0;
    find_symbol(cubin, name, &symbol);
    const Elf64_Shdr *info = find_section(cubin, ".nv.info", "");
    for (const Attribute *attribute; (attribute = next_attribute(cubin, info, &offset));)
        if (attribute->id == ATTRIBUTE_REGISTERS && attribute->payload_bytes >= 8 && attribute->words[0] == symbol)
            return (int)attribute->words[1];
    return 0;
}

bool cubin_kernel(const Cubin *cubin, const char *name, KernelFacts *facts) {
    const Elf64_Shdr *info = find_section(cubin, ".nv.info.", name);
    size_t offset = 0;
    for (const Attribute *attribute; (attribute = next_attribute(cubin, info, &offset));) {
        if (attribute->payload_bytes < 12)
            continue;
        if (attribute->id == ATTRIBUTE_PARAMETER || attribute->id == ATTRIBUTE_LARGE_PARAMETER)
            add_parameter(facts, attribute);
        else if (attribute->id == ATTRIBUTE_MAX_THREADS)
            facts->max_threads = (int)(attribute->words[0] * attribute->words[1] * attribute->words[2]);
    }
    const Elf64_Shdr *shared = find_section(cubin, ".nv.shared.", name);
    facts->static_shared_bytes = shared ? shared->sh_size : 0;
    if (cubin->architecture >= 90 && facts->static_shared_bytes >= RESERVED_SHARED_BYTES)
        facts->static_shared_bytes -= RESERVED_SHARED_BYTES;
    facts->architecture = cubin->architecture;
    facts->registers = register_count(cubin, name);
    return info != NULL;
}

size_t cubin_variable(const Cubin *cubin, const char *name, void *value, size_t capacity) {
    size_t index;
    const Elf64_Sym *symbol = find_symbol(cubin, name, &index);
    if (!symbol || ELF64_ST_TYPE(symbol->st_info) == STT_FUNC)
        return 0;
    const Elf64_Shdr *section = section_at(cubin, symbol->st_shndx);
    size_t bytes = symbol->st_size < capacity ? symbol->st_size : capacity;
    if (bytes && symbol->st_value + bytes <= stored_bytes(cubin, section))
        memcpy(value, cubin->bytes + section->sh_offset + symbol->st_value, bytes);
    return symbol->st_size;
}

/* The section headers follow everything that is read here. */
size_t cubin_size(const void *start) {
    const Elf64_Ehdr *file = start;
    return file->e_shoff + file->e_shnum * sizeof(Elf64_Shdr);
}

int cubin_architecture(const Cubin *cubin) {
    if (cubin->size < sizeof(Elf64_Ehdr))
        return 0;
    bool in_second_byte = header(cubin)->e_ident[EI_ABIVERSION] >= 8;
    return (int)(header(cubin)->e_flags >> (in_second_byte ? 8 : 0) & 0xff);
}
