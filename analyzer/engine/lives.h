/* An object's life, in code with no main to show it. Each function that sets up a field or a global runs first, and
 * from there every function that uses what it set, on the same objects. Only orders that the code itself implies are
 * run:
 *
 *     setup, use              what the setup made is what the use gets, with its size
 *     setup, release, end     where a destructor or the setup itself comes after the release
 *     setup, setup            where the function shows that it expects to be called again */
#ifndef ANALYZER_ENGINE_LIVES_H
#define ANALYZER_ENGINE_LIVES_H

#include "analyzer/engine/touches.h"

/* Both arrays hold FunctionInfos: those that may open a life, and all of the program's. */
void lives_run(Engine *engine, const Touches *touches, const GPtrArray *openers, const GPtrArray *functions);

#endif
