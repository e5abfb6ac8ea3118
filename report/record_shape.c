#include "report/record_shape.h"

#include "report/error.h"

enum { LARGEST_INDEX = 1000000000, LARGEST_STATUS = 255 };

typedef enum { TEXT, FLAG, INTEGER, AMOUNT, INDEX, RANK, STATUS, OBJECT } ValueType;
typedef enum { OPTIONAL, REQUIRED, LIST, MAP } Arity;

typedef struct Field {
    const char *name;
    ValueType type;
    Arity arity;
    const struct Field *fields; /* of an OBJECT */
} Field;

// clang-format off
#define ONE(name, type) {name, type, OPTIONAL, NULL}
#define NEEDED(name, type) {name, type, REQUIRED, NULL}
#define PLACE ONE("file", TEXT), ONE("file_bytes", TEXT), ONE("line", AMOUNT), ONE("column", AMOUNT), \
              ONE("end_column", AMOUNT)

static const Field frame[] = {PLACE, ONE("function", TEXT), ONE("module", TEXT), ONE("offset", INTEGER), {0}};
static const Field note[] = {
    PLACE, NEEDED("message", TEXT), {"stack", OBJECT, LIST, frame}, ONE("other_side", FLAG), {0}};
static const Field bounds[] = {NEEDED("offset", INTEGER), NEEDED("bytes", AMOUNT), NEEDED("object_bytes", AMOUNT), {0}};
static const Field edit[] = {
    NEEDED("file", TEXT), ONE("file_bytes", TEXT), NEEDED("offset", AMOUNT), NEEDED("length", AMOUNT),
    NEEDED("text", TEXT), ONE("text_bytes", TEXT), {0}};
static const Field run[] = {
    ONE("call", TEXT), ONE("status", TEXT), ONE("host", TEXT), ONE("process", INTEGER), ONE("rank", INTEGER),
    ONE("thread", INTEGER), ONE("device", INTEGER), ONE("time_ns", INTEGER), ONE("test", TEXT),
    {"stack", OBJECT, LIST, frame}, {0}};
static const Field finding[] = {
    NEEDED("rule", TEXT), NEEDED("severity", TEXT), NEEDED("message", TEXT), PLACE, ONE("function", TEXT),
    ONE("fingerprint", TEXT), ONE("count", AMOUNT), ONE("help", TEXT), ONE("code", TEXT),
    {"notes", OBJECT, LIST, note}, {"edits", OBJECT, LIST, edit}, {"run", OBJECT, OPTIONAL, run},
    {"bounds", OBJECT, OPTIONAL, bounds}, {0}};

static const Field gap[] = {ONE("file", TEXT), NEEDED("message", TEXT), ONE("absent_ranks", FLAG), {0}};
static const Field job[] = {NEEDED("name", TEXT), NEEDED("size", INDEX), {"ranks", INDEX, LIST, NULL}, {0}};
static const Field failure[] = {NEEDED("rank", RANK), NEEDED("status", STATUS), NEEDED("timed_out", FLAG), {0}};
static const Field summary[] = {
    NEEDED("schema", AMOUNT), ONE("tool", TEXT), ONE("version", TEXT), ONE("errors", AMOUNT), ONE("warnings", AMOUNT),
    ONE("notes", AMOUNT), ONE("suppressed", AMOUNT), ONE("baselined", AMOUNT), ONE("complete", FLAG),
    {"checked", AMOUNT, MAP, NULL}, {"labels", TEXT, MAP, NULL}, {"remarks", TEXT, LIST, NULL},
    {"gaps", OBJECT, LIST, gap}, {"jobs", OBJECT, LIST, job}, {"failures", OBJECT, LIST, failure}, {0}};

static const Field shard[] = {NEEDED("index", INDEX), NEEDED("count", INDEX), {0}};
// clang-format on

static bool check_fields(json_t *object, const Field *fields, GString *trail);

static bool is_between(const json_t *value, json_int_t least, json_int_t most) {
    return json_is_integer(value) && json_integer_value(value) >= least && json_integer_value(value) <= most;
}

static bool check_value(json_t *value, const Field *field, GString *trail) {
    switch (field->type) {
    case TEXT: return json_is_string(value);
    case FLAG: return json_is_boolean(value);
    case INTEGER: return json_is_integer(value);
    case AMOUNT: return is_between(value, 0, G_MAXINT64);
    case INDEX: return is_between(value, 0, LARGEST_INDEX);
    case RANK: return is_between(value, -1, LARGEST_INDEX);
    case STATUS: return is_between(value, 0, LARGEST_STATUS);
    case OBJECT: return json_is_object(value) && check_fields(value, field->fields, trail);
    }
    return false;
}

static bool check_field(json_t *value, const Field *field, GString *trail) {
    if (!value)
        return field->arity != REQUIRED;
    if (field->arity != LIST && field->arity != MAP)
        return check_value(value, field, trail);
    for (size_t i = 0; i < json_array_size(value); i++)
        if (!check_value(json_array_get(value, i), field, trail))
            return false;
    for (void *at = json_object_iter(value); at; at = json_object_iter_next(value, at))
        if (!check_value(json_object_iter_value(at), field, trail))
            return false;
    return field->arity == LIST ? json_is_array(value) : json_is_object(value);
}

/* On failure, `trail` leads to the field at fault. */
static bool check_fields(json_t *object, const Field *fields, GString *trail) {
    for (const Field *field = fields; field->name; field++) {
        if (!check_field(json_object_get(object, field->name), field, trail)) {
            g_string_prepend(g_string_prepend(trail, trail->len ? "." : ""), field->name);
            return false;
        }
    }
    return true;
}

bool record_check_shape(json_t *record, const char *type, GError **error) {
    const Field *fields = g_str_equal(type, "finding")   ? finding
                          : g_str_equal(type, "summary") ? summary
                          : g_str_equal(type, "shard")   ? shard
                                                         : NULL;
    g_autoptr(GString) trail = g_string_new(NULL);
    return !fields || check_fields(record, fields, trail) ||
           REPORT_FAIL(error, "the %s is damaged: '%s' is missing or has a wrong value", type, trail->str);
}
