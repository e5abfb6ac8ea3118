/* The fields of a JSON object that may lack them, or be NULL. */
#ifndef REPORT_JSON_FIELDS_H
#define REPORT_JSON_FIELDS_H

#include <jansson.h>

/* 0 for one that is missing. */
static inline json_int_t field_number(const json_t *object, const char *key) {
    return json_integer_value(json_object_get(object, key));
}

/* NULL for one that is missing. */
static inline const char *field_text(const json_t *object, const char *key) {
    return json_string_value(json_object_get(object, key));
}

#endif
