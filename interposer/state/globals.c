/* The file is mapped when a copy first names an address in the executable. Its table is unsorted, so the answers for
 * recent addresses are kept. */
#include "interposer/state/globals.h"

#include "interposer/common/symbol_table.h"
#include "interposer/state/modules.h"

#include <elf.h>
#include <fcntl.h>
#include <stdbool.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { SPANS_KEPT = 64 };

/* A variable, or the gap between two. */
typedef struct {
    uintptr_t start, end;
    bool is_variable;
} Span;

typedef struct {
    SymbolTable file;
    uintptr_t bias;
} Table;

static Table table_in(const char *file, size_t bytes) {
    const Elf64_Ehdr *header = (const void *)file;
    uintptr_t bias = getauxval(AT_ENTRY) - header->e_entry;
    /* The file is the loader's if that was run by name. */
    return bias % (uintptr_t)getpagesize() ? (Table){0} : (Table){symbol_table_in(file, bytes), bias};
}

static Table read_table(void) {
    int file = open("/proc/self/exe", O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return (Table){0};
    struct stat about;
    void *bytes = fstat(file, &about) ? MAP_FAILED : mmap(NULL, (size_t)about.st_size, PROT_READ, MAP_PRIVATE, file, 0);
    close(file);
    return bytes == MAP_FAILED ? (Table){0} : table_in(bytes, (size_t)about.st_size);
}

/* Of variables that overlap, the one that reaches furthest counts. */
static Span span_at(const Table *table, uintptr_t address) {
    Span variable = {.is_variable = true}, gap = {.end = UINTPTR_MAX};
    for (size_t i = 0; i < table->file.count; i++) {
        const Elf64_Sym *symbol = &table->file.symbols[i];
        uintptr_t start = table->bias + symbol->st_value, end = start + symbol->st_size;
        if (ELF64_ST_TYPE(symbol->st_info) != STT_OBJECT || !symbol->st_size)
            continue;
        if (start > address)
            gap.end = start < gap.end ? start : gap.end;
        else if (end <= address)
            gap.start = end > gap.start ? end : gap.start;
        else if (end > variable.end)
            variable = (Span){start, end, true};
    }
    return variable.end ? variable : gap;
}

static Span recall_span(uintptr_t address) {
    static Table table;
    static Span spans[SPANS_KEPT];
    static size_t count;
    for (const Span *span = spans; span < spans + SPANS_KEPT; span++)
        if (address >= span->start && address < span->end)
            return *span;
    if (!count)
        table = read_table();
    return spans[count++ % SPANS_KEPT] = span_at(&table, address);
}

size_t globals_room_at(uintptr_t address) {
    static Module executable;
    if (!executable.end)
        executable = module_at(getauxval(AT_ENTRY));
    if (address < executable.start || address >= executable.end)
        return 0;
    Span span = recall_span(address);
    return span.is_variable ? span.end - address : 0;
}
