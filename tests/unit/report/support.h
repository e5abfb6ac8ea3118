/* Each test of the report runs in an empty folder of its own and drives it as a tool would. */
#ifndef TESTS_UNIT_REPORT_SUPPORT_H
#define TESTS_UNIT_REPORT_SUPPORT_H

#include "report/escape.h"
#include "report/manager/report.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#define SCRATCH_TEST(test) cmocka_unit_test_setup_teardown(test, enter_scratch_folder, leave_scratch_folder)
int enter_scratch_folder(void **state);
int leave_scratch_folder(void **state);

void put_file(const char *path, const char *text);
/* Strings from these two last until the test ends. */
const char *file_text(const char *path);
const char *absolute(const char *path);

/* A finding of the rule's own severity, in the function "main". */
Finding *finding_at(RuleId rule, const char *path, int line);
/* Parses the options, which write the report to the file "out", and opens it. */
Report *open_report(Tool tool, const char *options);
/* Finishes and frees the report, and returns its text. */
const char *finish(Report *report, ReportOutcome expected);

void assert_contains(const char *text, const char *part);

#endif
