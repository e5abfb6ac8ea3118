#include "tests/unit/frontend/support.h"

#include "analyzer/ir/print.h"
#include "analyzer/ir/serialize.h"

#include <glib/gstdio.h>
#include <string.h>

IrUnit *lower_file(const char *path) {
    bool is_c = g_str_has_suffix(path, ".c");
    const char *flags[] = {"-x",
                           is_c                            ? "c"
                           : g_str_has_suffix(path, ".cu") ? "cuda"
                                                           : "c++",
                           is_c ? "-std=gnu11" : "-std=gnu++20", NULL};
    g_autoptr(GPtrArray) dependencies = g_ptr_array_new_with_free_func(g_free);
    IrUnit *unit =
        frontend_parse(&(ParseRequest){.file = path, .flags = flags, .cuda_path = CUDA_ROOT}, dependencies, NULL);
    assert_non_null(unit);
    return unit;
}

IrUnit *lower_text(const char *name, const char *text) {
    g_autofree char *folder = g_dir_make_tmp("frontend test XXXXXX", NULL);
    g_autofree char *path = g_build_filename(folder, name, NULL);
    assert_true(g_file_set_contents(path, text, -1, NULL));
    IrUnit *unit = lower_file(path);
    g_remove(path);
    g_rmdir(folder);
    return unit;
}

const IrFunction *function_named(const IrUnit *unit, const char *name) {
    for (uint32_t i = 0; i < unit->function_count; i++)
        if (strcmp(unit->functions[i]->name, name) == 0)
            return unit->functions[i];
    fail_msg("no function is named %s", name);
    abort();
}

const IrInstruction *instruction_of(const IrFunction *function, IrOpcode opcode, unsigned skipped) {
    for (const IrBlock *block = function->blocks; block < function->blocks + function->block_count; block++)
        for (uint32_t i = 0; i < block->instruction_count; i++)
            if (block->instructions[i].opcode == opcode && skipped-- == 0)
                return &block->instructions[i];
    return NULL;
}

const IrInstruction *call_of(const IrFunction *function, const char *callee) {
    const IrInstruction *call;
    for (unsigned i = 0; (call = instruction_of(function, IR_CALL, i)); i++)
        if (call->a.kind == IR_FUNCTION && strcmp(call->a.function->name, callee) == 0)
            return call;
    fail_msg("%s does not call %s", function->name, callee);
    abort();
}

char *printed(const IrUnit *unit) {
    char *text = NULL;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    assert_non_null(out);
    ir_print(out, unit);
    fclose(out);
    return text;
}
