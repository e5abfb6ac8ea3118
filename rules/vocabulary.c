#include "rules/vocabulary.h"

#include <string.h>

typedef struct {
    const char *name;
    Meaning meaning;
} Row;

#define WORD(meaning, name) {name, MEANS_##meaning},
static const Row ROWS[] = {
#include "rules/frameworks/pytorch.def"
};

Meaning vocabulary_find(const char *name) {
    for (const Row *row = ROWS; row < ROWS + sizeof ROWS / sizeof *ROWS; row++)
        if (strcmp(row->name, name) == 0)
            return row->meaning;
    return MEANS_NOTHING;
}
