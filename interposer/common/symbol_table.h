/* The full symbol table of an ELF file, which the loader does not map. */
#ifndef INTERPOSER_COMMON_SYMBOL_TABLE_H
#define INTERPOSER_COMMON_SYMBOL_TABLE_H

#include <elf.h>
#include <stdbool.h>
#include <stddef.h>

typedef struct {
    const Elf64_Sym *symbols;
    size_t count;
    const char *names;
    size_t name_bytes;
} SymbolTable;

static inline bool section_lies_in(const Elf64_Shdr *section, size_t file_bytes) {
    return section->sh_offset <= file_bytes && section->sh_size <= file_bytes - section->sh_offset;
}

/* Empty if the file is stripped or damaged. */
static inline SymbolTable symbol_table_in(const char *file, size_t bytes) {
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)file;
    if (header->e_shoff > bytes || header->e_shnum * sizeof(Elf64_Shdr) > bytes - header->e_shoff)
        return (SymbolTable){0};
    const Elf64_Shdr *sections = (const Elf64_Shdr *)(file + header->e_shoff);
    for (const Elf64_Shdr *table = sections; table < sections + header->e_shnum; table++) {
        const Elf64_Shdr *names = table->sh_link < header->e_shnum ? &sections[table->sh_link] : NULL;
        if (table->sh_type == SHT_SYMTAB && names && section_lies_in(table, bytes) && section_lies_in(names, bytes) &&
            names->sh_size && !file[names->sh_offset + names->sh_size - 1])
            return (SymbolTable){(const Elf64_Sym *)(file + table->sh_offset), table->sh_size / sizeof(Elf64_Sym),
                                 file + names->sh_offset, names->sh_size};
    }
    return (SymbolTable){0};
}

#endif
