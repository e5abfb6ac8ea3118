#include "analyzer/checks/fixes/fixes.h"

#include "analyzer/summaries/call_graph.h"
#include "analyzer/text/branches.h"

#include <string.h>

extern const Check source_texts;

typedef struct {
    Sources *sources;
    GHashTable *branches; /* a SourceFile to its GArray of Branch */
} Texts;

static void open_texts(Engine *engine) {
    *(Texts *)check_data(engine, &source_texts) =
        (Texts){sources_new(), g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref)};
}

static void close_texts(Engine *engine) {
    const Texts *texts = check_data(engine, &source_texts);
    g_hash_table_unref(texts->branches);
    sources_free(texts->sources);
}

/* No rule: it only keeps the files that fixes read. */
const Check source_texts = {.data_size = sizeof(Texts), .begin = open_texts, .end = close_texts};

const SourceFile *fix_source(const Engine *engine, const char *file) {
    return sources_get(((const Texts *)check_data(engine, &source_texts))->sources, file);
}

static const GArray *branches_of(const Engine *engine, const SourceFile *source) {
    GHashTable *known = ((const Texts *)check_data(engine, &source_texts))->branches;
    if (!g_hash_table_contains(known, source))
        g_hash_table_insert(known, (void *)source, branches_find(source->bytes, source->size));
    return g_hash_table_lookup(known, source);
}

bool fix_is_compiled_with(const Engine *engine, const IrLocation *given, const IrLocation *other) {
    const SourceFile *source = other->begin < other->end ? fix_source(engine, other->file) : NULL;
    return source &&
           branches_imply(branches_of(engine, source), given->file == other->file ? given->begin : 0, other->begin);
}

bool fix_function_has_branches(const Engine *engine, const IrFunction *function) {
    const SourceFile *source = fix_source(engine, function->location.file);
    if (!source)
        return true;
    Lexer s = lexer_start(source->bytes, function->location.begin, source->size);
    while (s.kind != TOKEN_END && !lexer_is(&s, "{"))
        lexer_skip_group(&s);
    lexer_skip_group(&s);
    const GArray *branches = branches_of(engine, source);
    for (guint i = 0; i < branches->len; i++)
        if (BRANCH_AT(branches, i)->begin > function->location.begin && BRANCH_AT(branches, i)->begin < s.begin)
            return true;
    return false;
}

char *fix_source_text(Engine *engine, const char *file, uint32_t begin, uint32_t end) {
    const SourceFile *source = begin < end ? fix_source(engine, file) : NULL;
    return source && end <= source->size ? g_strndup(source->bytes + begin, end - begin) : NULL;
}

void fix_replace(Finding *finding, const char *file, uint32_t begin, uint32_t end, const char *text) {
    finding_add_edit(finding, (Edit){file, begin, end - begin, text});
}

bool fix_suits_all_callers(const State *state, Value pointer) {
    const Engine *engine = state->engine;
    const Region *region = value_region(pointer);
    Site site = current_site(state);
    if (!region || region->holding || engine->root_kind == ROOT_LIFE || !region->origin.location ||
        !fix_is_compiled_with(engine, site.location, region->origin.location))
        return false;
    for (const Context *context = site.context; context; context = context->caller) {
        const FunctionInfo *info = function_info(&engine->graph, context->function);
        if (context->function->is_instance || fix_function_has_branches(engine, context->function))
            return false;
        if (region->origin.context == context)
            return true;
        if (info->callers->len > 1 || (context->function->is_public && !engine->graph.program->main))
            return false;
    }
    return true;
}

void fix_releaser(Finding *finding, const Release *release, const char *replacement) {
    const Call *call = release->call;
    const IrLocation *location = &call->instruction->location;
    if (!replacement || !call->operands || call->count != 1 || !call->api ||
        !fix_suits_all_callers(call->state, release->pointer.value))
        return;
    /* A status that is checked must stay one, and of the same type. */
    const ApiFunction *api = api_find(replacement);
    bool is_bare = call->instruction->flags & (IR_STATEMENT | IR_SOLE_BODY);
    if (!api || api->family == API_DRIVER || call->api->family == API_DRIVER ||
        (api->family != call->api->family && !is_bare))
        return;
    uint32_t end = location->begin + (uint32_t)strlen(release->releaser);
    g_autofree char *written =
        fix_source_text(call->state->engine, location->file, location->begin, MIN(end, location->end));
    if (g_strcmp0(written, release->releaser) != 0)
        return;
    fix_replace(finding, location->file, location->begin, end, replacement);
}
