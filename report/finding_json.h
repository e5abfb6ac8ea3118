/* A finding as the record of the JSON report, and back; nothing is lost on the way. */
#ifndef REPORT_FINDING_JSON_H
#define REPORT_FINDING_JSON_H

#include "report/finding.h"

#include <jansson.h>

json_t *finding_to_json(const Finding *finding);
Finding *finding_from_json(const json_t *record, GError **error);

#endif
