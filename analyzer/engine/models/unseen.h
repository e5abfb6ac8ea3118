/* Calls that are neither run nor modelled. Whatever they may have done becomes unknown, and so silent. */
#ifndef ANALYZER_ENGINE_MODELS_UNSEEN_H
#define ANALYZER_ENGINE_MODELS_UNSEEN_H

#include "analyzer/engine/events/call.h"
#include "analyzer/summaries/call_graph.h"

void unseen_call(Call *call);
/* An argument of a library function that does not use CUDA behind the program's back. */
void unseen_pass_to_library(Call *call, uint32_t position);

#endif
