/* SARIF 2.1.0, in the subset that GitHub code scanning reads. Paths are relative to the checkout, a finding's notes are
 * its code flow, and what went unchecked is the invocation's notifications. */
#include "report/escape.h"
#include "report/files.h"
#include "report/fix.h"
#include "report/formats/format.h"

#include <stdlib.h>
#include <zlib.h>

#define ROOT_ID "%SRCROOT%"

/* GitHub refuses a whole file with more than 25,000 results, 1,000 locations in one, or 10 MB after gzip. Its action
 * adds a fingerprint to each result before it compresses them. */
enum { MAX_RESULTS = 25000, MAX_NOTES = 999, MAX_COMPRESSED_BYTES = 9000000 };

typedef struct {
    Sources *sources;
    const char *root;
    GHashTable *paths; /* file -> its path in the log */
} Checkout;

/* In a message, braces are placeholders and [text](target) is a link. */
static json_t *message(const char *text) {
    bool could_link = strstr(text, "](") != NULL;
    g_autoptr(GString) literal = g_string_new(NULL);
    for (const char *at = text; *at; at++) {
        if (*at == '{' || *at == '}')
            g_string_append_c(literal, *at);
        if (could_link && strchr("[]\\", *at))
            g_string_append_c(literal, '\\');
        g_string_append_c(literal, *at);
    }
    return json_pack("{so}", "text", json_text(literal->str));
}

static json_t *file_uri(const char *path, const char *suffix) {
    g_autofree char *escaped = g_uri_escape_string(path, "/", false);
    return json_sprintf("%s%s%s", *path == '/' ? "file://" : "", escaped, suffix);
}

/* GitHub shows no result at a symbolic link, so one is resolved if it leads to a file in the checkout. */
static char *path_in_checkout(const char *file, const char *root) {
    g_autofree char *physical = g_path_is_absolute(file) ? realpath(file, NULL) : NULL;
    const char *below = physical ? path_within(physical, root) : NULL;
    return g_strdup(below != physical ? below : path_within(file, root));
}

static json_t *artifact(Checkout checkout, const char *file) {
    char *path = g_hash_table_lookup(checkout.paths, file);
    if (!path)
        g_hash_table_insert(checkout.paths, (void *)file, path = path_in_checkout(file, checkout.root));
    return json_pack("{so ss*}", "uri", file_uri(path, ""), "uriBaseId", *path == '/' ? NULL : ROOT_ID);
}

/* A column in bytes as one in UTF-16 code units. */
static int column_of(const SourceFile *file, SourceLine line, size_t bytes) {
    if (!line.text)
        return (int)bytes + 1;
    size_t start = (size_t)(line.text - file->bytes);
    return (int)source_utf16_length(file, start, start + MIN(bytes, line.length)) + 1;
}

static json_t *region(Checkout checkout, Place place) {
    const SourceFile *file = sources_get(checkout.sources, place.file);
    SourceLine line = source_line(file, place.line);
    json_t *region = json_pack("{si}", "startLine", MAX(place.line, 1));
    if (place.column)
        json_object_set_new(region, "startColumn", json_integer(column_of(file, line, (size_t)place.column - 1)));
    if (place.column && place.end_column > place.column)
        json_object_set_new(region, "endColumn", json_integer(column_of(file, line, (size_t)place.end_column - 1)));
    return region;
}

static json_t *location(Checkout checkout, Place place, const char *function, const char *text) {
    json_t *location = json_object();
    if (place.file)
        json_object_set_new(location, "physicalLocation",
                            json_pack("{so so}", "artifactLocation", artifact(checkout, place.file), "region",
                                      region(checkout, place)));
    if (function)
        json_object_set_new(location, "logicalLocations",
                            json_pack("[{so ss}]", "fullyQualifiedName", json_text(function), "kind", "function"));
    if (text)
        json_object_set_new(location, "message", message(text));
    return location;
}

static void add_stack(json_t *stacks, Checkout checkout, const GArray *stack, const char *text) {
    if (!stack)
        return;
    json_t *frames = json_array();
    for (guint i = 0; i < stack->len; i++) {
        const StackFrame *frame = &g_array_index(stack, StackFrame, i);
        json_array_append_new(frames,
                              json_pack("{so so*}", "location", location(checkout, frame->place, frame->function, NULL),
                                        "module", frame->module ? json_text(frame->module) : NULL));
    }
    json_t *entry = json_pack("{so so}", "message", message(text), "frames", frames);
    for (size_t i = 0; i < json_array_size(stacks); i++)
        if (json_equal(json_array_get(stacks, i), entry))
            g_clear_pointer(&entry, json_decref); /* the schema wants them distinct */
    json_array_append_new(stacks, entry);
}

static void set_unless_empty(json_t *object, const char *key, json_t *array) {
    if (json_array_size(array))
        json_object_set(object, key, array);
}

static void add_story(json_t *result, Checkout checkout, const Finding *finding) {
    g_autoptr(json_t) steps = json_array(), related = json_array(), stacks = json_array();
    if (finding->run)
        add_stack(stacks, checkout, finding->run->stack, finding->run->call ? finding->run->call : finding->message);
    for (guint i = 0; i < MIN(finding->notes->len, MAX_NOTES); i++) {
        const Note *note = &g_array_index(finding->notes, Note, i);
        /* GitHub refuses a location without a file, so such a note is told at the finding. */
        json_t *step =
            location(checkout, note->place.file ? note->place : finding_anchor(finding), NULL, note->message);
        json_t *numbered = json_copy(step);
        json_object_set_new(numbered, "id", json_integer(i + 1));
        json_array_append_new(related, numbered);
        json_array_append_new(steps, json_pack("{so}", "location", step));
        add_stack(stacks, checkout, note->stack, note->message);
    }
    if (finding->notes->len) {
        json_array_append_new(
            steps, json_pack("{so}", "location", location(checkout, finding_anchor(finding), NULL, finding->message)));
        json_object_set_new(result, "codeFlows", json_pack("[{s[{sO}]}]", "threadFlows", "locations", steps));
    }
    set_unless_empty(result, "relatedLocations", related);
    set_unless_empty(result, "stacks", stacks);
}

static void set_position(json_t *region, const char *line_key, const char *column_key, const SourceFile *file,
                         size_t offset) {
    int number = source_line_at(file, offset);
    SourceLine line = source_line(file, number);
    size_t start = (size_t)(line.text - file->bytes), bytes = MAX(offset, start) - start;
    bool after_last_line = bytes > line.length && offset == file->size;
    json_object_set_new(region, line_key, json_integer(number + after_last_line));
    json_object_set_new(region, column_key, json_integer(after_last_line ? 1 : column_of(file, line, bytes)));
}

static json_t *replacement(const Edit *edit, const SourceFile *file) {
    json_t *deleted = json_object();
    set_position(deleted, "startLine", "startColumn", file, edit->offset);
    set_position(deleted, "endLine", "endColumn", file, edit->offset + edit->length);
    g_autoptr(GString) text = g_string_new(NULL);
    edit_append_text(text, edit, file);
    return json_pack("{so s{so}}", "deletedRegion", deleted, "insertedContent", "text", json_text(text->str));
}

static void add_fix(json_t *result, Checkout checkout, const Finding *finding) {
    g_autoptr(json_t) changes = json_array();
    g_autoptr(GHashTable) by_file = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < finding->edits->len; i++) {
        const Edit *edit = &g_array_index(finding->edits, Edit, i);
        const SourceFile *file = sources_get(checkout.sources, edit->file);
        if (!edit_fits(edit, file))
            return;
        json_t *replacements = g_hash_table_lookup(by_file, file);
        if (!replacements) {
            replacements = json_array();
            g_hash_table_insert(by_file, (void *)file, replacements);
            json_array_append_new(changes, json_pack("{so so}", "artifactLocation", artifact(checkout, edit->file),
                                                     "replacements", replacements));
        }
        json_array_append_new(replacements, replacement(edit, file));
    }
    if (json_array_size(changes))
        json_object_set_new(
            result, "fixes",
            json_pack("[{so sO}]", "description", message(finding_help(finding)), "artifactChanges", changes));
}

/* GitHub reads only its own fingerprint, primaryLocationLineHash, which its action computes from the source. */
static json_t *result_of(Checkout checkout, const Finding *finding) {
    json_t *result =
        json_pack("{ss si ss so s[o] s{ss} sI s{so}}", "ruleId", rule_get(finding->rule)->name, "ruleIndex",
                  (int)finding->rule, "level", severity_name(finding->severity), "message", message(finding->message),
                  "locations", location(checkout, finding_anchor(finding), finding->function, NULL),
                  "partialFingerprints", "cudalint/v1", finding->fingerprint, "occurrenceCount",
                  (json_int_t)finding->count, "properties", "help", json_text(finding_help(finding)));
    add_story(result, checkout, finding);
    add_fix(result, checkout, finding);
    return result;
}

/* SARIF wants a name in Pascal case that differs from the id by more than case: "leak" is "CudaLeak". */
static json_t *rule_name(const char *id) {
    g_autoptr(GString) name = g_string_new(g_str_has_prefix(id, "cuda-") ? "" : "Cuda");
    for (const char *at = id; *at; at++)
        if (*at != '-')
            g_string_append_c(name, at == id || at[-1] == '-' ? g_ascii_toupper(*at) : *at);
    return json_string(name->str);
}

/* All of them, since a merged report may hold either tool's. */
static json_t *rules(void) {
    json_t *rules = json_array();
    for (RuleId id = 0; id < RULE_COUNT; id++) {
        const Rule *rule = rule_get(id);
        g_autofree char *description = g_strdup_printf("%s\n\nRemedy: %s", rule->summary, rule->help);
        json_array_append_new(
            rules, json_pack("{ss so so so s{ss ss} s{ss} s{s[ss]}}", "id", rule->name, "name", rule_name(rule->name),
                             "shortDescription", message(rule->summary), "fullDescription", message(description),
                             "help", "text", rule->help, "markdown", rule_page(id), "defaultConfiguration", "level",
                             severity_name(rule->severity), "properties", "tags", "cuda", "correctness"));
    }
    return rules;
}

static json_t *invocation(const Summary *summary, const GString *caveat) {
    json_t *notifications = json_array();
    if (caveat->len)
        json_array_append_new(notifications, json_pack("{ss so}", "level", "warning", "message", message(caveat->str)));
    for (guint i = 0; i < summary->gaps->len; i++) {
        g_autofree char *text = gap_describe(summary->gaps->pdata[i]);
        json_array_append_new(notifications, json_pack("{ss so}", "level", "warning", "message", message(text)));
    }
    for (guint i = 0; i < summary->remarks->len; i++)
        json_array_append_new(notifications,
                              json_pack("{ss so}", "level", "note", "message", message(summary->remarks->pdata[i])));
    return json_pack("{sb so}", "executionSuccessful", true, "toolExecutionNotifications", notifications);
}

/* With the first `count` findings. */
static void append_log(GString *out, const Results *results, guint count) {
    if (count < results->findings->len)
        g_string_printf(results->caveat,
                        "the SARIF report holds the most severe %u of %u findings, since GitHub takes no more; "
                        "--format json has them all",
                        count, results->findings->len);
    g_autofree char *root = path_checkout_root();
    g_autoptr(GHashTable) paths = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    Checkout checkout = {results->sources, root, paths};
    json_t *entries = json_array();
    for (guint i = 0; i < count; i++)
        json_array_append_new(entries, result_of(checkout, results->findings->pdata[i]));
    json_t *run = json_pack("{s{s{ss ss so}} s[o] s{s{so}} ss so s{so}}", "tool", "driver", "name",
                            tool_name(results->tool), "semanticVersion", PROJECT_VERSION, "rules", rules(),
                            "invocations", invocation(results->summary, results->caveat), "originalUriBaseIds", ROOT_ID,
                            "uri", file_uri(root, root[1] ? "/" : ""), "columnKind", "utf16CodeUnits", "results",
                            entries, "properties", "summary", results_summary_json(results));
    append_json(out,
                json_pack("{ss ss s[o]}", "$schema",
                          "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json",
                          "version", "2.1.0", "runs", run),
                JSON_INDENT(1));
    g_string_append_c(out, '\n');
}

static size_t compressed_size(const char *text, size_t size) {
    uLongf room = compressBound(size);
    g_autofree Bytef *compressed = g_malloc(room);
    return compress(compressed, &room, (const Bytef *)text, size) == Z_OK ? room : size;
}

void format_sarif(GString *out, const Results *results) {
    size_t start = out->len;
    for (guint count = MIN(results->findings->len, MAX_RESULTS);;) {
        append_log(g_string_truncate(out, start), results, count);
        size_t size = out->len - start;
        if (size <= MAX_COMPRESSED_BYTES || !count ||
            (size = compressed_size(out->str + start, size)) <= MAX_COMPRESSED_BYTES)
            return;
        count = (guint)(0.95 * count * MAX_COMPRESSED_BYTES / (double)size);
    }
}
