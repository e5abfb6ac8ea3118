/* No silent pass: from the programs that started and what they counted, says what a run checked and what it could not.
 */
#ifndef INTERPOSER_LAUNCHER_COVERAGE_H
#define INTERPOSER_LAUNCHER_COVERAGE_H

#include "interposer/channel/protocol.h"
#include "report/manager/report.h"

typedef struct Coverage Coverage;

/* Before the run: whether the options can work on this program. If not, the report says why. */
bool coverage_check_program(const RunFile *run, Report *report, const char *program);

Coverage *coverage_new(const RunFile *run, Report *report);
void coverage_free(Coverage *coverage);
void coverage_add_program(Coverage *coverage, const StartRecord *start, const char *path);
/* For the program that the launcher starts, which no guarded process speaks for. */
void coverage_add_first_program(Coverage *coverage, const char *program);
/* Whether a file that has opened the driver is a CUDA runtime, or has one linked in. */
bool coverage_is_runtime(const Coverage *coverage, const char *path);
/* `runtimes` has the paths of those in its process, or is NULL. */
void coverage_add_board(Coverage *coverage, const Board *board, const GPtrArray *runtimes);
/* Returns how many CUDA calls the run made. */
guint64 coverage_finish(Coverage *coverage);

#endif
