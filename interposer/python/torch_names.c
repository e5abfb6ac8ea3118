#include "interposer/python/torch_names.h"

#include <string.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define ARGUMENTS(first, last) ((2U << (last)) - (1U << (first)))

bool torch_is_collective(const char *name) {
    return strncmp(name, "c10d::", strlen("c10d::")) == 0;
}

/* A barrier's tensor only names the device. */
bool torch_is_followed(const char *name) {
    return strncmp(name, "aten::", strlen("aten::")) == 0 || (torch_is_collective(name) && !strstr(name, "barrier"));
}

bool torch_allocates(const char *name) {
    return strcmp(name, "aten::empty") == 0 || strcmp(name, "aten::empty_strided") == 0 ||
           strcmp(name, "aten::_pin_memory") == 0;
}

/* Some ranks write the tensor, and the others read it. */
static bool depends_on_rank(const char *name) {
    return strcmp(name, "c10d::broadcast_") == 0 || strcmp(name, "c10d::reduce_") == 0;
}

bool torch_writes_first(const char *name) {
    size_t length = strlen(name);
    return name[length - 1] == '_' && (name[length - 2] != '_' || strstr(name, "::__i")) && !depends_on_rank(name);
}

bool torch_picks_elements(const char *name) {
    static const char *const parts[] = {"index", "embedding", "gather",  "scatter",
                                        "take",  "put",       "masked_", "grid_sampler"};
    if (torch_is_collective(name))
        return depends_on_rank(name);
    for (size_t i = 0; i < COUNT(parts); i++)
        if (strstr(name, parts[i]))
            return true;
    return false;
}

/* Schemas do not serve: batch norm's hide the running statistics, and the optimisers' mark the gradients as written. */
const TorchUpdate *torch_update_of(const char *name, size_t argument_count) {
    enum { FEWEST_ARGUMENTS = 6 };
    static const TorchUpdate updates[] = {
        {"aten::cudnn_batch_norm", ARGUMENTS(3, 4), 5},
        {"aten::native_batch_norm", ARGUMENTS(3, 4), 5},
        {"aten::_native_batch_norm_legit", ARGUMENTS(3, 4), 5},
        {"aten::_batch_norm_with_update", ARGUMENTS(3, 4), 0},
        {"aten::batch_norm_gather_stats", ARGUMENTS(3, 4), 0},
        {"aten::batch_norm_gather_stats_with_counts", ARGUMENTS(3, 4), 0},
        {"aten::_fused_adam_", ARGUMENTS(2, 4), 0},
        {"aten::_fused_adamw_", ARGUMENTS(2, 4), 0},
        {"aten::_fused_adagrad_", ARGUMENTS(2, 2), 0},
        {"aten::_fused_sgd_", ARGUMENTS(2, 2), 0},
        {"aten::_amp_update_scale_", ARGUMENTS(1, 1), 0},
    };
    for (size_t i = 0; argument_count >= FEWEST_ARGUMENTS && i < COUNT(updates); i++)
        if (strcmp(name, updates[i].name) == 0)
            return &updates[i];
    return NULL;
}
