#include "interposer/ptx/syntax/types.h"

#include "interposer/ptx/syntax/lexer.h"

#define FACTS(name, spelling, bits, class, element)                                                                    \
    [TYPE_##name] = {"." #spelling, bits, CLASS_##class, TYPE_##element},
const TypeFacts type_facts[TYPE_COUNT] = {[TYPE_NONE] = {"", 0, CLASS_BITS, TYPE_NONE}, TYPES(FACTS)};

Type type_named(Text word) {
    for (int type = TYPE_NONE + 1; type < TYPE_COUNT; type++)
        if (text_is(word, type_facts[type].spelling))
            return type;
    return TYPE_NONE;
}

/* A cluster is always one block here, so its shared memory is the block's. */
Space space_named(Text word) {
    static const struct {
        const char *word;
        Space space;
    } spaces[] = {{".global", SPACE_GLOBAL},     {".const", SPACE_CONST},
                  {".shared", SPACE_SHARED},     {".shared::cta", SPACE_SHARED},
                  {".local", SPACE_LOCAL},       {".shared::cluster", SPACE_SHARED},
                  {".param", SPACE_PARAM},       {".param::entry", SPACE_PARAM},
                  {".param::func", SPACE_PARAM}, {".reg", SPACE_REG}};
    for (size_t i = 0; i < COUNT_OF(spaces); i++)
        if (text_is(word, spaces[i].word))
            return spaces[i].space;
    return SPACE_GENERIC;
}
