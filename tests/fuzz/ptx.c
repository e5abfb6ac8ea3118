/* Parses a module, and runs its kernel `k` for a moment with every check on. All its pointers lead to one small array.
 */
#include "tests/fuzz/targets.h"

#include "interposer/ptx/ptx.h"

#include <stdlib.h>
#include <string.h>

enum { ARRAY_BYTES = 4096, LARGEST_ARGUMENTS = 1 << 16, SMALL_NUMBER = 40 };

static const uint64_t array_address = UINT64_C(0x7000) << 32;

typedef struct {
    char bytes[ARRAY_BYTES];
    PtxWritten written;
} Array;

static bool find(void *self, uint64_t address, PtxObject *object) {
    Array *array = self;
    *object = (PtxObject){array_address, ARRAY_BYTES, array->bytes, .written = &array->written};
    return address - array_address < 2 * ARRAY_BYTES;
}

static uint64_t locate(void *self, PtxVariable *variable) {
    char *bytes = self && variable->size <= ARRAY_BYTES ? calloc(1, variable->size) : NULL;
    if (bytes)
        ptx_variable_initialize(variable, bytes, locate, NULL);
    free(bytes);
    return array_address;
}

static bool describe_texture(void *self, uint64_t handle, PtxTexture *texture) {
    *texture = (PtxTexture){((Array *)self)->bytes, {8, 4, 6}, 128, 4, 4, .kind = PTX_FLOAT, .filters = true};
    return handle == array_address;
}

static uint64_t allocate(void *self, uint64_t size) {
    return self && size <= ARRAY_BYTES ? array_address : 0;
}

static bool release(void *self, uint64_t address) {
    return self && address == array_address;
}

static bool wants_pause(void *self) {
    return self;
}

static void run(const PtxKernel *kernel) {
    static uint64_t words[LARGEST_ARGUMENTS / sizeof(uint64_t)], number = SMALL_NUMBER;
    const PtxKernelFacts *facts = ptx_kernel_facts(kernel);
    void **arguments = calloc(facts->parameter_count + 1, sizeof *arguments);
    words[0] = array_address;
    for (size_t i = 0; i < facts->parameter_count; i++)
        arguments[i] = facts->parameters[i].size < sizeof *words ? &number : words;
    Array *array = calloc(1, sizeof *array);
    array->written = (PtxWritten){.size = ARRAY_BYTES, .prefix = ARRAY_BYTES / 16};
    PtxConfiguration configuration = {{2, 1, 1}, {SMALL_NUMBER, 1, 1}, 256, arguments, true, true, true};
    PtxHost host = {array, find, locate, describe_texture, allocate, release, wants_pause};
    PtxLaunch *launch = ptx_launch_create(kernel, &configuration, &host);
    ptx_launch_run(launch);
    for (Incident incident; ptx_launch_next_incident(launch, &incident);)
        continue;
    free(ptx_launch_take_output(launch, false));
    free(ptx_launch_footprint(launch).stretches);
    ptx_launch_destroy(launch);
    ptx_written_clear(&array->written);
    free(array);
    free((void *)arguments);
}

bool fuzz_ptx(const char *data, size_t size) {
    char *text = strndup(data, size);
    PtxError error;
    PtxModule *module = ptx_module_open((const char *[]){text}, 1, &error);
    const PtxKernel *kernel = module ? ptx_kernel_find(module, "k") : NULL;
    bool can_run = kernel && !ptx_kernel_facts(kernel)->error;
    if (can_run)
        run(kernel);
    bool is_accepted = module && ptx_module_verify(module, &error) && can_run;
    if (module)
        ptx_module_close(module);
    free(text);
    return is_accepted;
}
