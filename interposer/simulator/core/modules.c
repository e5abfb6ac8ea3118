/* Kernels and variables are found by host address in two search trees. A variable has a block in each context that uses
 * it, made again with its first value after a reset. */
#include "interposer/simulator/core/modules.h"

#include "interposer/simulator/core/contexts.h"
#include "interposer/simulator/core/execution.h"
#include "interposer/simulator/core/work.h"
#include "interposer/simulator/machine/notes.h"

#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* A block that may since have been released. */
typedef struct {
    void *start;
    uint64_t id;
} Instance;

typedef struct {
    Symbol symbol;
    size_t size;
    bool managed;
    PtxVariable *declared; /* NULL if it is not in the PTX, or has not been looked up there */
    List instances;        /* of Instance */
} Variable;

enum { OBSTACLE_BYTES = 400 };
#define MALFORMED "its PTX cannot be read: %s"

static void *kernel_tree, *variable_tree;

static int compare_symbols(const void *left, const void *right) {
    uintptr_t a = (uintptr_t)((const Symbol *)left)->host_address, b = (uintptr_t)((const Symbol *)right)->host_address;
    return (a > b) - (a < b);
}

static Symbol *find_symbol(void **tree, const void *host_address) {
    Symbol **found = tfind(&(Symbol){.host_address = host_address}, tree, compare_symbols);
    return found ? *found : NULL;
}

static void add_symbol(void **tree, Symbol *symbol, Module *module, const void *host_address, const char *name) {
    *symbol = (Symbol){host_address, must_duplicate(name, strlen(name) + 1), module};
    if (host_address && !tsearch(symbol, tree, compare_symbols))
        abort();
}

/* Several modules may register one template's instance. The first keeps the address. */
static void remove_symbol(void **tree, Symbol *symbol) {
    if (find_symbol(tree, symbol->host_address) == symbol)
        tdelete(symbol, tree, compare_symbols);
    free(symbol->name);
}

static const Image *module_image(Module *module) {
    if (module->unopened)
        image_open(&module->image, module->unopened);
    module->unopened = NULL;
    return &module->image;
}

static char *compose(const char *format, const char *part) {
    char text[OBSTACLE_BYTES];
    snprintf(text, sizeof text, format, part);
    return must_duplicate(text, strlen(text) + 1);
}

static PtxModule *module_code(Module *module) {
    const Image *image = module_image(module);
    if (module->is_parsed)
        return module->code;
    module->is_parsed = true;
    PtxError error;
    if (image->texts.count &&
        !(module->code = ptx_module_open((const char *const *)image->texts.items, image->texts.count, &error)))
        module->obstacle = compose(MALFORMED, error.text);
    else if (image->missing_library)
        module->obstacle = compose("its PTX is compressed. Install %s", image->missing_library);
    return module->code;
}

static Block *existing_block(const Instance *instance) {
    Block *block = memory_find_start(instance->start);
    return block && block->id == instance->id ? block : NULL;
}

static void dispose_kernel(void *object) {
    Kernel *kernel = object;
    remove_symbol(&kernel_tree, &kernel->symbol);
    free(kernel->facts.parameters);
    free(kernel->obstacle);
}

/* A managed variable's memory stays, for destructors that run after its module has gone. */
static void destroy_variable(Variable *variable) {
    for (size_t i = 0; i < variable->instances.count; i++) {
        Block *block = existing_block(variable->instances.items[i]);
        if (block)
            block->variable = NULL;
        if (block && !variable->managed)
            memory_release(block);
        free(variable->instances.items[i]);
    }
    list_clear(&variable->instances);
    remove_symbol(&variable_tree, &variable->symbol);
    free(variable);
}

static void dispose_module(void *object) {
    Module *module = object;
    for (size_t i = 0; i < module->kernels.count; i++)
        object_destroy(module->kernels.items[i]);
    for (size_t i = 0; i < module->variables.count; i++)
        destroy_variable(module->variables.items[i]);
    list_clear(&module->kernels);
    list_clear(&module->variables);
    ptx_module_close(module->code);
    free(module->obstacle);
    image_close(&module->image);
}

Module *module_register(const void *fat_binary) {
    Module *module = object_create(OBJECT_MODULE, sizeof *module, NULL, dispose_module);
    module->unopened = fat_binary;
    return module;
}

static Kernel *add_kernel(Module *module, const void *host_function, const char *name) {
    Kernel *kernel = object_create(OBJECT_KERNEL, sizeof *kernel, NULL, dispose_kernel);
    add_symbol(&kernel_tree, &kernel->symbol, module, host_function, name);
    list_append(&module->kernels, kernel);
    return kernel;
}

void module_register_kernel(Module *module, const void *host_function, const char *name) {
    add_kernel(module, host_function, name);
}

static Variable *add_variable(Module *module, const void *host_variable, const char *name, size_t size) {
    Variable *variable = must_allocate(sizeof *variable);
    add_symbol(&variable_tree, &variable->symbol, module, host_variable, name);
    variable->size = size;
    list_append(&module->variables, variable);
    return variable;
}

void module_register_variable(Module *module, const void *host_variable, const char *name, size_t size) {
    add_variable(module, host_variable, name, size);
}

typedef struct {
    Module *module;
    Context *context;
} Setting;

static uint64_t locate(void *setting, PtxVariable *declared) {
    return module_locate_variable(((Setting *)setting)->module, declared, ((Setting *)setting)->context);
}

static void initialize(Variable *variable, Block *block, Context *context) {
    Module *module = variable->symbol.module;
    char *bytes = memory_bytes(block_start(block), block->size);
    block->variable = variable->declared;
    if (variable->declared)
        ptx_variable_initialize(variable->declared, bytes, locate, &(Setting){module, context});
    else if (module->image.cubin.bytes)
        cubin_variable(&module->image.cubin, variable->symbol.name, bytes, block->size);
}

static PtxVariable *find_declaration(Module *module, const char *name) {
    bool needs_code = execution_runs_kernels() || !module_image(module)->cubin.bytes;
    return needs_code && module_code(module) ? ptx_variable_find(module->code, name) : NULL;
}

/* A managed variable may be made before there is a context. */
static cudaError_t variable_block(Block **block, Variable *variable, Context *user) {
    Context *context = variable->managed ? NULL : user;
    for (size_t i = variable->instances.count; i-- > 0;)
        if ((*block = existing_block(variable->instances.items[i])) && (*block)->context == context)
            return cudaSuccess;
    if (!variable->declared && (variable->declared = find_declaration(variable->symbol.module, variable->symbol.name)))
        variable->declared->host_data = variable;
    size_t size =
        variable->declared && variable->declared->size > variable->size ? variable->declared->size : variable->size;
    *block = memory_allocate(variable->managed ? MEMORY_MANAGED : MEMORY_DEVICE, size ? size : 1, context,
                             context ? context->device : 0);
    if (!*block)
        return cudaErrorMemoryAllocation;
    (*block)->owner = OWNER_RUNTIME;
    list_append(&variable->instances, must_duplicate(&(Instance){block_start(*block), (*block)->id}, sizeof(Instance)));
    initialize(variable, *block, user ? user : context_primary(0));
    return cudaSuccess;
}

static Variable *variable_named(const Module *module, const char *name) {
    for (size_t i = 0; i < module->variables.count; i++)
        if (strcmp(((Variable *)module->variables.items[i])->symbol.name, name) == 0)
            return module->variables.items[i];
    return NULL;
}

/* Linked files may each have a variable of the same name, and the host knows at most the first. */
uint64_t module_locate_variable(Module *module, PtxVariable *declared, Context *context) {
    Variable *variable = declared->host_data;
    if (!variable && ptx_variable_find(module->code, declared->name) == declared)
        variable = variable_named(module, declared->name);
    if (!variable) {
        variable = add_variable(module, NULL, declared->name, declared->size);
        variable->managed = declared->is_managed;
    }
    variable->declared = declared;
    declared->host_data = variable;
    Block *block;
    return variable_block(&block, variable, context) == cudaSuccess ? (uintptr_t)block_start(block) : 0;
}

/* Host code names such a variable by the address of its memory. */
void module_register_managed(Module *module, void **host_pointer, const char *name, size_t size) {
    Variable *variable = add_variable(module, NULL, name, size);
    variable->managed = true;
    Block *block;
    if (variable_block(&block, variable, NULL) != cudaSuccess)
        return;
    variable->symbol.host_address = *host_pointer = block_start(block);
    if (!tsearch(&variable->symbol, &variable_tree, compare_symbols))
        abort();
}

cudaError_t module_load(void **handle, const void *data) {
    Image image;
    TRY(valid_if(handle && data));
    if (!image_open(&image, data))
        return cudaErrorInvalidKernelImage;
    Module *module = module_register(NULL);
    module->image = image;
    PtxError error;
    if (!image.cubin.bytes && (!module_code(module) || !ptx_module_verify(module->code, &error))) {
        char *what = module->code ? compose(MALFORMED, error.text) : compose("%s", module->obstacle);
        machine_note_unreadable(what);
        free(what);
        object_destroy(module);
        return cudaErrorInvalidPtx;
    }
    *handle = object_handle(module);
    return cudaSuccess;
}

cudaError_t module_load_file(void **handle, const char *path) {
    TRY(valid_if(path));
    FILE *file = fopen(path, "rbe");
    if (!file)
        return cudaErrorFileNotFound;
    struct stat about;
    size_t size = fstat(fileno(file), &about) == 0 ? (size_t)about.st_size : 0;
    char *data = must_allocate(size + 1);
    cudaError_t status = fread(data, 1, size, file) == size ? module_load(handle, data) : cudaErrorFileNotFound;
    fclose(file);
    free(data);
    return status;
}

const char *module_prepare_kernel(Kernel *kernel) {
    Module *module = kernel->symbol.module;
    if (!kernel->code && module_code(module))
        kernel->code = ptx_kernel_find(module->code, kernel->symbol.name);
    if (!kernel->code)
        return module->obstacle ? module->obstacle
                                : "the program holds no PTX for it. Build it with -arch=sm_90 or -gencode "
                                  "arch=compute_90,code=compute_90; "
                                  "in CMake, with CUDA_ARCHITECTURES that do not all end in -real";
    const char *error = ptx_kernel_facts(kernel->code)->error;
    if (error && !kernel->obstacle)
        kernel->obstacle = compose(MALFORMED, error);
    return kernel->obstacle;
}

static void take_facts(KernelFacts *facts, const PtxKernelFacts *given) {
    free(facts->parameters);
    *facts =
        (KernelFacts){must_allocate((given->parameter_count + 1) * sizeof *facts->parameters), given->parameter_count,
                      given->static_shared_bytes, given->max_threads, .architecture = given->architecture};
    for (size_t i = 0; i < given->parameter_count; i++)
        facts->parameters[i] = (KernelParameter){given->parameters[i].offset, given->parameters[i].size};
}

/* Libraries choose a launch by the architecture that they are told, so that must be the one of the code that runs. */
static Kernel *examined(Kernel *kernel) {
    if (kernel->examined)
        return kernel;
    kernel->examined = true;
    const Cubin *cubin = &module_image(kernel->symbol.module)->cubin;
    kernel->found = cubin->bytes && cubin_kernel(cubin, kernel->symbol.name, &kernel->facts);
    if (kernel->found && !execution_runs_kernels())
        return kernel;
    module_prepare_kernel(kernel);
    if (kernel->code &&
        (!kernel->found || (!kernel->obstacle && ptx_kernel_facts(kernel->code)->architecture != cubin->architecture)))
        take_facts(&kernel->facts, ptx_kernel_facts(kernel->code));
    kernel->found |= kernel->code != NULL;
    return kernel;
}

cudaError_t module_unload(void *handle) {
    if (object_find(handle, OBJECT_MODULE) && execution_runs_kernels())
        work_finish_context(NULL);
    return object_destroy_handle(handle, OBJECT_MODULE, cudaErrorInvalidResourceHandle);
}

cudaError_t module_get_kernel(void **kernel, void *handle, const char *name) {
    Module *module = object_find(handle, OBJECT_MODULE);
    if (!module)
        return cudaErrorInvalidResourceHandle;
    TRY(valid_if(name));
    Kernel *named = NULL;
    for (size_t i = 0; !named && i < module->kernels.count; i++)
        if (strcmp(((Kernel *)module->kernels.items[i])->symbol.name, name) == 0)
            named = module->kernels.items[i];
    named = examined(named ? named : add_kernel(module, NULL, name));
    return named->found ? ANSWER(kernel, object_handle(named)) : cudaErrorSymbolNotFound;
}

cudaError_t module_get_variable(void **address, size_t *size, void *handle, const char *name) {
    Module *module = object_find(handle, OBJECT_MODULE);
    if (!module)
        return cudaErrorInvalidResourceHandle;
    TRY(valid_if(name && (address || size)));
    Variable *named = variable_named(module, name);
    const PtxVariable *declared = named ? NULL : find_declaration(module, name);
    const Cubin *cubin = &module_image(module)->cubin;
    size_t bytes = named          ? named->size
                   : declared     ? declared->size
                   : cubin->bytes ? cubin_variable(cubin, name, NULL, 0)
                                  : 0;
    if (!bytes)
        return cudaErrorSymbolNotFound;
    if (!named) {
        named = add_variable(module, NULL, name, bytes);
        named->managed = declared && declared->is_managed;
    }
    Block *block;
    TRY(variable_block(&block, named, context_current()));
    (void)ANSWER(address, block_start(block));
    (void)ANSWER(size, bytes);
    return cudaSuccess;
}

cudaError_t module_find_kernel(Kernel **kernel, const void *function) {
    Symbol *symbol = find_symbol(&kernel_tree, function);
    *kernel = symbol ? (Kernel *)((char *)symbol - offsetof(Kernel, symbol)) : object_find(function, OBJECT_KERNEL);
    if (!*kernel)
        return function || this_thread.call.is_driver_call ? cudaErrorInvalidResourceHandle
                                                           : cudaErrorInvalidDeviceFunction;
    examined(*kernel);
    return cudaSuccess;
}

cudaError_t module_find_variable(Block **block, const void *host_variable) {
    Variable *variable = (Variable *)find_symbol(&variable_tree, host_variable);
    return variable ? variable_block(block, variable, context_current()) : cudaErrorInvalidSymbol;
}
