#include "interposer/ptx/program/instruction.h"

#include <string.h>

bool list_has_word(const char *list, Text word, const char *separators) {
    for (const char *at = list; *at; at += *at != '\0') {
        size_t length = strcspn(at, separators);
        if (length == word.length && memcmp(at, word.start, length) == 0)
            return true;
        at += length;
    }
    return false;
}

bool list_names(const char *list, Text word) {
    return list_has_word(list, word, " ");
}

uint32_t instruction_operand(const Instruction *instruction, unsigned group, const Term **first) {
    uint32_t count = 0;
    *first = NULL;
    EACH_TERM (term, instruction)
        if (term->group == group && count++ == 0)
            *first = term;
    return count;
}
