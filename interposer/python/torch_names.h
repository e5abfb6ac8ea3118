/* What the name of one of PyTorch's operators says about its operands. By default it reads its arguments and writes its
 * results. */
#ifndef INTERPOSER_PYTHON_TORCH_NAMES_H
#define INTERPOSER_PYTHON_TORCH_NAMES_H

#include <stdbool.h>
#include <stddef.h>

/* Other operators' kernels are judged by their own arguments. */
bool torch_is_followed(const char *name);
/* Its results are its arguments. */
bool torch_is_collective(const char *name);
bool torch_allocates(const char *name);
bool torch_writes_first(const char *name);
/* It uses only some elements of its first argument, so two streams may well share that tensor. */
bool torch_picks_elements(const char *name);

/* The other arguments that an operator writes. */
typedef struct {
    const char *name;
    unsigned arguments; /* bit N is argument N */
    unsigned if_true;   /* the argument that decides it, or 0 */
} TorchUpdate;

/* NULL for most. */
const TorchUpdate *torch_update_of(const char *name, size_t argument_count);

#endif
