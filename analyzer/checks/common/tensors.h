/* Where a framework's tensors show in types. */
#ifndef ANALYZER_CHECKS_COMMON_TENSORS_H
#define ANALYZER_CHECKS_COMMON_TENSORS_H

#include "analyzer/engine/events/events.h"

/* Whether it is a framework's tensor, or a library's container of those, or leads to one. */
bool type_holds_tensor(const Engine *engine, const IrType *type);
/* The first parameter of such a type, or NULL. */
const IrLocal *tensor_parameter(const Engine *engine, const IrFunction *function);

#endif
