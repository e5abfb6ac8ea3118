#include "rules/api.h"

#include <string.h>

#define HANDLE(noun, is_bound_to_device, destroyer, ...) {noun, is_bound_to_device, destroyer, {__VA_ARGS__}},
static const ApiHandle HANDLES[] = {
#include "rules/api/handles.def"
};
static const ApiHandle *const END = HANDLES + sizeof HANDLES / sizeof *HANDLES;

const ApiHandle *api_handle_made_by(const ApiFunction *function) {
    for (const ApiHandle *handle = HANDLES; handle < END; handle++)
        for (const char *const *maker = handle->makers; *maker; maker++)
            if (strcmp(*maker, function->name) == 0)
                return handle;
    return NULL;
}

bool api_destroys_handle(const ApiFunction *function) {
    for (const ApiHandle *handle = HANDLES; function->flags & API_RELEASE && handle < END; handle++)
        if (strcmp(handle->destroyer, function->name) == 0)
            return true;
    return false;
}
