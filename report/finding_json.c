/* JSON holds only Unicode, so a path or an edit that is not UTF-8 is given twice: readably, and percent-encoded under
 * the same key with "_bytes" appended. */
#include "report/finding_json.h"

#include "report/error.h"
#include "report/escape.h"
#include "report/files.h"
#include "report/json_fields.h"
#include "report/rule_set.h"

static void set_text(json_t *object, const char *key, const char *text) {
    if (text)
        json_object_set_new(object, key, json_text(text));
}

static void set_number(json_t *object, const char *key, json_int_t number) {
    json_object_set_new(object, key, json_integer(number));
}

static void set_bytes(json_t *object, const char *key, const char *bytes) {
    set_text(object, key, bytes);
    if (g_utf8_validate(bytes, -1, NULL))
        return;
    g_autofree char *exact_key = g_strconcat(key, "_bytes", NULL);
    g_autofree char *encoded = g_uri_escape_string(bytes, "/", false);
    set_text(object, exact_key, encoded);
}

static void set_place(json_t *object, Place place) {
    set_bytes(object, "file", place.file ? path_shown(place.file) : "");
    set_number(object, "line", place.line);
    set_number(object, "column", place.column);
    if (place.end_column)
        set_number(object, "end_column", place.end_column);
}

static json_t *append_object(json_t *array) {
    json_t *object = json_object();
    json_array_append_new(array, object);
    return object;
}

static json_t *set_array(json_t *object, const char *key) {
    json_t *array = json_array();
    json_object_set_new(object, key, array);
    return array;
}

static void set_stack(json_t *object, const GArray *stack) {
    if (!stack)
        return;
    json_t *frames = set_array(object, "stack");
    for (guint i = 0; i < stack->len; i++) {
        const StackFrame *frame = &g_array_index(stack, StackFrame, i);
        json_t *record = append_object(frames);
        set_text(record, "function", frame->function);
        set_place(record, frame->place);
        set_text(record, "module", frame->module);
        set_number(record, "offset", (json_int_t)frame->offset);
    }
}

static json_t *run_to_json(const RunContext *run) {
    json_t *record = json_pack("{si si si si sI}", "process", run->process, "rank", run->rank, "thread", run->thread,
                               "device", run->device, "time_ns", (json_int_t)run->time_ns);
    set_text(record, "host", run->host);
    set_text(record, "test", run->test);
    set_text(record, "call", run->call);
    set_text(record, "status", run->status);
    set_stack(record, run->stack);
    return record;
}

static void set_edits(json_t *object, const GArray *edits) {
    json_t *array = edits->len ? set_array(object, "edits") : NULL;
    for (guint i = 0; i < edits->len; i++) {
        const Edit *edit = &g_array_index(edits, Edit, i);
        json_t *record = append_object(array);
        set_bytes(record, "file", edit->file ? path_shown(edit->file) : "");
        set_number(record, "offset", (json_int_t)edit->offset);
        set_number(record, "length", (json_int_t)edit->length);
        set_bytes(record, "text", edit->text);
    }
}

/* A negative size, made unsigned, is more than a JSON integer holds. */
static void set_bounds(json_t *object, Bounds bounds) {
    if (bounds.bytes)
        json_object_set_new(object, "bounds",
                            json_pack("{sI sI sI}", "offset", (json_int_t)bounds.offset, "bytes",
                                      (json_int_t)MIN(bounds.bytes, G_MAXINT64), "object_bytes",
                                      (json_int_t)MIN(bounds.object_bytes, G_MAXINT64)));
}

json_t *finding_to_json(const Finding *finding) {
    json_t *record = json_pack("{ss ss ss so}", "type", "finding", "rule", rule_get(finding->rule)->name, "severity",
                               severity_name(finding->severity), "message", json_text(finding->message));
    set_place(record, finding->place);
    set_text(record, "function", finding->function ? finding->function : "");
    json_t *notes = set_array(record, "notes");
    for (guint i = 0; i < finding->notes->len; i++) {
        const Note *note = &g_array_index(finding->notes, Note, i);
        json_t *entry = append_object(notes);
        set_place(entry, note->place);
        set_text(entry, "message", note->message);
        set_stack(entry, note->stack);
        if (note->is_other_side)
            json_object_set_new(entry, "other_side", json_true());
    }
    set_bounds(record, finding->bounds);
    set_text(record, "fingerprint", finding->fingerprint);
    set_number(record, "count", (json_int_t)finding->count);
    set_text(record, "help", finding_help(finding));
    set_text(record, "code", finding->code);
    set_edits(record, finding->edits);
    if (finding->run)
        json_object_set_new(record, "run", run_to_json(finding->run));
    return record;
}

/* NULL for a field that is missing or empty. */
static const char *get_text(const json_t *object, const char *key) {
    const char *text = field_text(object, key);
    return text && *text ? text : NULL;
}

static int get_position(const json_t *object, const char *key) {
    json_int_t number = field_number(object, key);
    return (int)CLAMP(number, 0, G_MAXINT / 2);
}

static char *get_bytes(const json_t *object, const char *key) {
    g_autofree char *exact_key = g_strconcat(key, "_bytes", NULL);
    const char *encoded = get_text(object, exact_key);
    return encoded ? g_uri_unescape_string(encoded, NULL) : g_strdup(get_text(object, key));
}

static Place get_place(Finding *owner, const json_t *object) {
    g_autofree char *file = get_bytes(object, "file");
    g_autofree char *absolute = file && !g_path_is_absolute(file) ? g_canonicalize_filename(file, NULL) : NULL;
    return (Place){finding_keep(owner, absolute ? absolute : file), get_position(object, "line"),
                   get_position(object, "column"), get_position(object, "end_column")};
}

static GArray *get_stack(Finding *owner, const json_t *object) {
    GArray *stack = NULL;
    size_t i;
    const json_t *frame;
    json_array_foreach(json_object_get(object, "stack"), i, frame) {
        finding_add_frame(owner, &stack,
                          (StackFrame){get_place(owner, frame), get_text(frame, "function"), get_text(frame, "module"),
                                       (guint64)field_number(frame, "offset")});
    }
    return stack;
}

static void read_story(Finding *finding, const json_t *record) {
    size_t i;
    const json_t *entry;
    json_array_foreach(json_object_get(record, "notes"), i, entry) {
        const char *message = get_text(entry, "message");
        Note *note = finding_add_note(finding, get_place(finding, entry), "%s", message ? message : "");
        note->stack = get_stack(finding, entry);
        note->is_other_side = json_is_true(json_object_get(entry, "other_side"));
    }
    const json_t *bounds = json_object_get(record, "bounds");
    finding->bounds = (Bounds){field_number(bounds, "offset"), (guint64)field_number(bounds, "bytes"),
                               (guint64)field_number(bounds, "object_bytes")};
    json_array_foreach(json_object_get(record, "edits"), i, entry) {
        g_autofree char *text = get_bytes(entry, "text");
        finding_add_edit(finding, (Edit){get_place(finding, entry).file, (size_t)field_number(entry, "offset"),
                                         (size_t)field_number(entry, "length"), text});
    }
    const json_t *run = json_object_get(record, "run");
    if (json_is_object(run))
        finding_set_run(finding, (RunContext){.call = get_text(run, "call"),
                                              .status = get_text(run, "status"),
                                              .host = get_text(run, "host"),
                                              .test = get_text(run, "test"),
                                              .process = (int)field_number(run, "process"),
                                              .rank = (int)field_number(run, "rank"),
                                              .thread = (int)field_number(run, "thread"),
                                              .device = (int)field_number(run, "device"),
                                              .time_ns = (guint64)field_number(run, "time_ns"),
                                              .stack = get_stack(finding, run)});
}

Finding *finding_from_json(const json_t *record, GError **error) {
    const char *name = get_text(record, "rule"), *message = field_text(record, "message");
    RuleId rule;
    Severity severity;
    if (!name || !message || !severity_parse(get_text(record, "severity"), &severity)) {
        (void)REPORT_FAIL(error, "a finding lacks its rule, severity or message");
        return NULL;
    }
    if (!rule_find(name, &rule)) {
        (void)REPORT_FAIL(error, "unknown rule '%s'; a later release may have written it", name);
        return NULL;
    }
    Finding *finding = finding_new(rule, severity, (Place){0}, get_text(record, "function"), "%s", message);
    finding->place = get_place(finding, record);
    finding->count = (guint64)MAX(field_number(record, "count"), 1);
    finding->fingerprint = finding_keep(finding, get_text(record, "fingerprint"));
    finding->code = finding_keep(finding, get_text(record, "code"));
    if (g_strcmp0(get_text(record, "help"), rule_get(rule)->help) != 0)
        finding->help = finding_keep(finding, get_text(record, "help"));
    read_story(finding, record);
    return finding;
}
