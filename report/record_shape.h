/* The fields of the JSON report's records, and their types. Other fields and other types of record are a later
 * release's, and pass. */
#ifndef REPORT_RECORD_SHAPE_H
#define REPORT_RECORD_SHAPE_H

#include <glib.h>
#include <jansson.h>
#include <stdbool.h>

bool record_check_shape(json_t *record, const char *type, GError **error);

#endif
