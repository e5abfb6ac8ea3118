#include "analyzer/checks/common/tensors.h"

static bool holds_tensor(const Engine *engine, const IrType *type, int depth) {
    enum { MAX_DEPTH = 2 };
    if (!type || type->kind != IR_TYPE_RECORD || depth > MAX_DEPTH)
        return false;
    bool holds = type_meaning(&engine->graph, type) == MEANS_TENSOR;
    for (uint32_t i = 0; type->is_library && i < type->argument_count; i++)
        holds = holds || holds_tensor(engine, type->arguments[i], depth + 1);
    return holds;
}

bool type_holds_tensor(const Engine *engine, const IrType *type) {
    return holds_tensor(engine, type_target(type), 0);
}

const IrLocal *tensor_parameter(const Engine *engine, const IrFunction *function) {
    for (uint32_t i = 0; i < function->parameter_count; i++)
        if (type_holds_tensor(engine, function->locals[i].type))
            return &function->locals[i];
    return NULL;
}
