/* Every function of the API table gets a weak definition here, which stands unless another file replaces it. */
#include "interposer/simulator/api/unsupported.h"

#include "interposer/common/export.h"
#include "interposer/simulator/core/process.h"
#include "interposer/simulator/machine/notes.h"

int unsupported_refuse(const char *name, bool is_runtime) {
    machine_note_unsupported(name);
    if (is_runtime)
        this_thread.last_error = cudaErrorNotSupported;
    return cudaErrorNotSupported;
}

#define FUNCTION(symbol, identifier, is_runtime)                                                                       \
    __attribute__((weak)) EXPORT_AS(symbol, int, identifier, (void)) {                                                 \
        return unsupported_refuse(symbol, is_runtime);                                                                 \
    }
#define RUNTIME(name) FUNCTION(#name, unsupported_##name, true)
#define DRIVER(name) FUNCTION(#name, unsupported_##name, false)

#include "driver_functions.def"
#include "runtime_functions.def"
