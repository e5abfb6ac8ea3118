/* An engine that executes PTX on the CPU and watches every access. It knows no rule and no CUDA call: its host gives it
 * memory, and takes from it incidents. docs/architecture.md explains how it works.
 *
 * One thread at a time may be in these functions. A running launch calls its host from several, one at a time. */
#ifndef INTERPOSER_PTX_PTX_H
#define INTERPOSER_PTX_PTX_H

#include "interposer/common/execution.h"

#pragma GCC visibility push(default)

typedef struct PtxModule PtxModule;
typedef struct PtxKernel PtxKernel;
typedef struct PtxLaunch PtxLaunch;

typedef struct {
    char text[200];
} PtxError;

/* Modules. */

/* Links texts, which end in a zero byte and must outlive the module. Functions are parsed when a kernel needs them. */
PtxModule *ptx_module_open(const char *const *texts, size_t count, PtxError *error);
/* Parses them all now. */
bool ptx_module_verify(PtxModule *module, PtxError *error);
void ptx_module_close(PtxModule *module);

/* A variable in global or constant memory. */
typedef struct {
    const char *name;
    size_t size;
    bool is_managed;
    void *host_data; /* the engine leaves this alone */
} PtxVariable;

/* Gives a variable's address, or 0 if there is no room for it. */
typedef uint64_t PtxLocator(void *host, PtxVariable *variable);

PtxVariable *ptx_variable_find(PtxModule *module, const char *name);
/* Writes its first value, which may hold the addresses of others, to zeroed memory. */
void ptx_variable_initialize(const PtxVariable *variable, char *bytes, PtxLocator *locate, void *host);

typedef struct {
    size_t offset, size;
} PtxParameter;

typedef struct {
    const PtxParameter *parameters;
    size_t parameter_count;
    size_t static_shared_bytes;
    int max_threads;   /* from __launch_bounds__, or 0 */
    int architecture;  /* 90 for sm_90 */
    const char *error; /* why it cannot be launched, or NULL */
} PtxKernelFacts;

/* NULL if there is none. It is decoded once, and lasts as long as its module. */
PtxKernel *ptx_kernel_find(PtxModule *module, const char *name);
const PtxKernelFacts *ptx_kernel_facts(const PtxKernel *kernel);

/* Memory. */

/* Which bytes of an object have been written. It starts zeroed but for the size. */
typedef struct {
    uint64_t size;
    uint64_t prefix; /* all below this */
    uint8_t *bits;   /* one for each byte above; NULL until one is set */
} PtxWritten;

void ptx_written_mark(PtxWritten *written, uint64_t offset, uint64_t bytes);
/* `from` is NULL for memory that is all written. */
void ptx_written_copy(PtxWritten *to, uint64_t to_offset, const PtxWritten *from, uint64_t from_offset, uint64_t bytes);
/* Forgets all, and releases the bits. */
void ptx_written_clear(PtxWritten *written);

typedef struct {
    uint64_t start, size;
    char *bytes;
    PtxWritten *written;         /* NULL if all of it counts as written */
    const PtxVariable *variable; /* if it is one */
    bool may_adjoin;             /* the program may rightly step from it into the next */
} PtxObject;

typedef enum { PTX_WRAP, PTX_CLAMP, PTX_MIRROR, PTX_BORDER } PtxAddressMode;
typedef enum { PTX_SIGNED, PTX_UNSIGNED, PTX_FLOAT } PtxChannelKind;

/* A texture or a surface. */
typedef struct {
    char *bytes;
    uint64_t extent[3]; /* in texels, at least 1; the last also counts layers and faces */
    uint64_t row_pitch;
    unsigned channels, channel_bytes;
    PtxChannelKind kind;
    PtxAddressMode modes[3];
    uint32_t border[4];
    bool is_linear_memory, filters, normalizes_values, normalizes_coordinates, is_srgb;
} PtxTexture;

typedef struct {
    void *self; /* the first argument of each */
    /* The object that holds the address, or else one that it is just outside of. False if the device can reach none. */
    bool (*find)(void *self, uint64_t address, PtxObject *object);
    PtxLocator *locate;
    bool (*texture)(void *self, uint64_t handle, PtxTexture *texture);
    /* A kernel's malloc and free. What is freed must keep its bytes until ptx_launch_run returns. */
    uint64_t (*allocate)(void *self, uint64_t size);
    bool (*release)(void *self, uint64_t address);
    /* Asked every so often, by the thread that called ptx_launch_run. */
    bool (*wants_pause)(void *self);
} PtxHost;

/* Launches. */

typedef struct {
    unsigned grid[3], block[3];
    size_t dynamic_shared_bytes;
    void *const *arguments; /* a pointer to each; they are copied */
    bool watches_races, watches_unwritten, wants_footprint;
} PtxConfiguration;

typedef enum {
    PTX_PAUSED,
    PTX_STALLED, /* it is polling memory that only other work or the host can change */
    PTX_FINISHED,
    PTX_ILLEGAL_ADDRESS,
    PTX_MISALIGNED_ADDRESS,
    PTX_ASSERTION,
    PTX_TRAP,
    PTX_UNSUPPORTED,
} PtxStatus;

PtxLaunch *ptx_launch_create(const PtxKernel *kernel, const PtxConfiguration *configuration, const PtxHost *host);
/* Call it again after PTX_PAUSED or PTX_STALLED. Between calls the host may change or free any memory. */
PtxStatus ptx_launch_run(PtxLaunch *launch);
uint64_t ptx_launch_finished_blocks(const PtxLaunch *launch);
bool ptx_launch_has_faulted(const PtxLaunch *launch);
/* Gives each incident once: of those at one instruction, the first of the lowest block. */
bool ptx_launch_next_incident(PtxLaunch *launch, Incident *incident);
/* What it has printed since the last call, by block. The caller frees it. NULL for nothing. */
char *ptx_launch_take_output(PtxLaunch *launch, bool of_assertions);
/* The caller frees the stretches. */
WorkFootprint ptx_launch_footprint(const PtxLaunch *launch);
void ptx_launch_destroy(PtxLaunch *launch);

#pragma GCC visibility pop

#endif
