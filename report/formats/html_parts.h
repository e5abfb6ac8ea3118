/* The parts of a finding in the HTML report. */
#ifndef REPORT_FORMATS_HTML_PARTS_H
#define REPORT_FORMATS_HTML_PARTS_H

#include "report/finding.h"
#include "report/sources.h"

/* The access drawn against its object. Nothing for a finding without one. */
void html_append_bounds(GString *out, Bounds bounds);
/* The lines around each of its places, with the numbered notes between them. The two sides of a race stand abreast. */
void html_append_story(GString *out, Sources *sources, const Finding *finding);
/* `is_main` opens one that has Python's frames, since those are what its reader knows. */
void html_append_stack(GString *out, Sources *sources, const GArray *stack, bool is_main);

#endif
