/* What each function of CUDA, its libraries and the C library does, as far as the rules care.
 *
 * A row in rules/api/ gives a function's action and the role of each parameter. cudalint reads roles by position in a
 * call; cudaguard also derives the layout of CUPTI's parameter record from them, so a runtime or driver row lists every
 * parameter. Where a call carries its operands in a struct, the parameter names a layout, whose fields have the same
 * roles. Facts that depend on a call's arguments are the functions at the end. This code is loaded into users' programs
 * and depends on libc alone. */
#ifndef RULES_API_H
#define RULES_API_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum { API_RUNTIME, API_DRIVER, API_LIBRARY, API_LIBC } ApiFamily;

typedef enum {
    SPACE_UNKNOWN,
    SPACE_HOST, /* pageable: stack, global or heap */
    SPACE_DEVICE,
    SPACE_PINNED,
    SPACE_MANAGED,
    SPACE_ARRAY, /* an opaque CUDA array */
} MemorySpace;

typedef enum {
    API_OTHER,          /* nothing beyond what its parameters' roles say */
    API_ALLOCATE,       /* memory of `space` or of its ARG_POOL's, into ARG_OUT_POINTER or else as the result */
    API_FREE,           /* ARG_POINTER, which should be of `space` (SPACE_DEVICE includes managed memory) */
    API_REALLOCATE,     /* realloc */
    API_REGISTER,       /* pins ARG_POINTER for ARG_BYTES */
    API_UNREGISTER,     /* ARG_POINTER */
    API_ALIAS,          /* ARG_OUT_POINTER becomes the device's address of the host memory at ARG_POINTER */
    API_SYMBOL_ADDRESS, /* ARG_OUT_POINTER becomes the address of ARG_SYMBOL */
    API_MAP,            /* device memory that others own appears: IPC, virtual memory and graphics mappings */
    API_UNMAP,
    API_COPY, /* a side that is a CUDA array is ARG_POINTER, or in a struct ARG_DST_ARRAY or ARG_SRC_ARRAY */
    API_MEMSET,
    API_LAUNCH,
    API_HOST_CALLBACK, /* enqueues ARG_CALLBACK with ARG_USER_DATA, which is the callback's last parameter */
    API_CREATE_STREAM,
    API_DESTROY_STREAM,
    API_CREATE_EVENT,
    API_DESTROY_EVENT,
    API_RECORD_EVENT,
    API_WAIT_EVENT, /* ARG_STREAM waits for ARG_EVENT */
    API_SYNC_DEVICE,
    API_SYNC_STREAM,
    API_SYNC_EVENT,
    API_QUERY_STREAM,
    API_QUERY_EVENT,
    API_BEGIN_CAPTURE,
    API_END_CAPTURE,
    API_SET_CAPTURE_MODE,
    API_LAUNCH_GRAPH,
    API_SET_DEVICE,
    API_GET_DEVICE,
    API_COUNT_DEVICES,
    API_SET_CONTEXT, /* the driver's ways to change the current device: create, set, push, pop */
    API_RESET_DEVICE,
    API_ENABLE_PEER,
    API_DISABLE_PEER,
    API_GET_LAST_ERROR,
    API_PEEK_LAST_ERROR,
    API_SET_FUNCTION_ATTRIBUTE,
    API_SET_POINTER_MODE,  /* where a library handle's ARG_SCALAR arguments live; ARG_VALUE is 0 for the host */
    API_SET_HANDLE_STREAM, /* a library handle's later work goes to ARG_STREAM; it waits for nothing */

    /* Bookkeeping: see api_is_bookkeeping. */
    API_ELAPSED_TIME,    /* succeeds only if both its ARG_EVENTs are complete */
    API_GET_POOL,        /* makes or finds a pool, into its first parameter: see api_pool_space */
    API_SHARE_POOL,      /* after it, stream-ordered memory may be reachable from other devices */
    API_RETAIN_PRIMARY,  /* the primary context of ARG_DEVICE, into its first parameter */
    API_RELEASE_PRIMARY, /* the last release resets ARG_DEVICE */
    API_DESTROY_CONTEXT,
    API_UNLOAD_CODE,
    API_CREATE_GRAPH,   /* empty or a clone, into its first parameter */
    API_INSTANTIATE,    /* its second parameter, a graph, into its first */
    API_DESTROY_GRAPH,  /* or an executable one */
    API_CREATE_TEXTURE, /* into its first parameter, over the array or memory at ARG_POINTER */
    API_CREATE_SURFACE,
    API_DESTROY_TEXTURE,
    API_DESTROY_SURFACE,
    /* These describe work that a graph does each time it is launched, with the roles of API_COPY, API_MEMSET and
     * API_LAUNCH. They add it to ARG_GRAPH, or have API_EDITS_GRAPH. Nothing runs during the call. */
    API_COPY_NODE,
    API_MEMSET_NODE,
    API_KERNEL_NODE,
    API_ORDERING_NODE, /* an event, a semaphore, a memory operation or a host function */
    API_ANY_NODE,      /* its ARG_NODE_TYPE says which: see api_node */
} ApiAction;

typedef enum {
    API_ASYNC = 1 << 0,             /* is ordered on ARG_STREAM and may return before it is done */
    API_PROBE = 1 << 1,             /* programs call it to ask a question, so a failure is an answer */
    API_RELEASE = 1 << 2,           /* frees or destroys something: dropping its status is only a note */
    API_NO_CONTEXT = 1 << 3,        /* creates no context and does no work on the current device */
    API_UNSAFE_IN_CAPTURE = 1 << 4, /* forbidden during a capture whose mode is not relaxed: api_capture_fault */
    API_REMOVED = 1 << 5,           /* gone from current headers, still in old code */
    API_NO_STATUS = 1 << 6,         /* the result is not a status */
    API_HOST_HANDLE = 1 << 7,       /* creates a library handle whose ARG_DEVICE_WRITE arguments live on the host */
    API_UNCAPTURABLE = 1 << 8,      /* fails in every mode if its ARG_STREAM is being captured */
    API_NO_DRIVER = 1 << 9,         /* neither starts the driver nor needs it */
    API_WORKS_AFTER_FORK = 1 << 10, /* starts the driver, but asks about no device: a forked child may call it */
    API_MAY_WAIT = 1 << 11, /* a library call that may wait for its handle's stream or the device; others do only to
                               load their kernels */
    API_KEEPS_POINTERS = 1 << 12, /* a library call that only stores its device pointers, and enqueues nothing */
    API_HIDDEN_ORDER = 1 << 13,   /* orders work through memory, a semaphore, a whole context or another process */
    API_FENCE = 1 << 14, /* runs after all earlier and before all later work on its devices; the host does not wait */
    API_EDITS_GRAPH = 1 << 15,   /* changes or removes a node, so what was captured or added no longer holds */
    API_NEW_CONTEXT = 1 << 16,   /* an API_SET_CONTEXT that creates the context, into its first parameter */
    API_OPAQUE = 1 << 17,        /* does work that its roles do not describe, and so is named as unchecked */
    API_INITIALISES = 1 << 18,   /* what each runtime or library in a process calls first: cuInit */
    API_TELLS_SPACE = 1 << 19,   /* says where its last argument points; the runtime's fills a cudaPointerAttributes */
    API_TELLS_CAPTURE = 1 << 20, /* its second parameter gets the capture status of its stream */
    API_SIZES_STORAGE = 1 << 21, /* with a null first argument it only tells how much storage it needs */
    API_HOST_OUTPUT = 1 << 22,   /* writes on the host if its handle was made with API_HOST_HANDLE */
    API_ZEROES = 1 << 23,        /* the memory that it allocates */
    API_PURE = 1 << 24,          /* gives the same result for the same strings */
    API_MOVES_BYTES = 1 << 25,   /* from its ARG_HOST_READ to its ARG_HOST_WRITE, pointers included */
} ApiFlag;

typedef enum {
    ARG_NONE, /* ends the list */

    /* Without meaning to the rules. */
    ARG_INT,    /* 4 bytes */
    ARG_WORD,   /* 8 bytes: a size, a handle or a pointer that is only read */
    ARG_OUT,    /* a pointer to something that the call fills in */
    ARG_STRUCT, /* passed by value; `size` gives its bytes */

    /* Memory. */
    ARG_OUT_POINTER,
    ARG_OUT_PITCH,
    ARG_POINTER,
    ARG_DST, /* of a copy or memset; ARG_KIND, if there is one, says where it should live */
    ARG_SRC,
    ARG_DST_DEVICE, /* the same, where the function itself fixes the side */
    ARG_SRC_DEVICE,
    ARG_DST_HOST,
    ARG_SRC_HOST,
    ARG_DST_SYMBOL,
    ARG_SRC_SYMBOL,
    ARG_SYMBOL,
    ARG_SYMBOL_OFFSET,
    ARG_BYTES,    /* with ARG_HEIGHT, the width of one row */
    ARG_ELEMENTS, /* a count of elements of `size` bytes, or of ARG_BYTES each (calloc) */
    ARG_HEIGHT,
    ARG_DST_PITCH,
    ARG_SRC_PITCH,
    ARG_KIND,  /* cudaMemcpyKind */
    ARG_VALUE, /* 4 bytes: what a memset writes, or what an attribute becomes */

    /* Boxes, in structs. A side begins at X bytes, Y rows and Z slices from its pointer. With a CUDA array on either
     * side, the runtime's ARG_BYTES counts the array's elements. */
    ARG_DEPTH,
    ARG_DST_ROWS, /* in one slice */
    ARG_SRC_ROWS,
    ARG_DST_X,
    ARG_DST_Y,
    ARG_DST_Z,
    ARG_SRC_X,
    ARG_SRC_Y,
    ARG_SRC_Z,
    ARG_DST_ARRAY, /* if it is not null, the side's pointer is unused */
    ARG_SRC_ARRAY,
    ARG_DST_TYPE, /* CUmemorytype, which says which of the side's fields is used: see api_typed_side */
    ARG_SRC_TYPE,
    ARG_DST_OPERAND, /* API_OPERAND_POINTER unless the side is an array. A pitch or row count of 0 means packed */
    ARG_SRC_OPERAND,
    ARG_ELEMENT_BYTES, /* the size of each of ARG_ELEMENTS */

    /* Batches, whose copies run in no particular order. */
    ARG_COUNT, /* of the items in each list, or else of the structs that the parameter with a layout points to */
    ARG_DST_LIST,
    ARG_SRC_LIST,
    ARG_BYTES_LIST,
    ARG_SOURCE_ORDER, /* unless it is API_SOURCE_IN_STREAM_ORDER, the source may be read during the call */

    /* What library code dereferences, and on which side. */
    ARG_HOST_READ,
    ARG_HOST_WRITE,
    ARG_DEVICE_READ,
    ARG_DEVICE_WRITE,
    ARG_SCALAR,      /* alpha, beta or a result: on the host unless the handle's pointer mode says otherwise */
    ARG_FORMAT,      /* a printf format: each %s is read on the host */
    ARG_SCAN_FORMAT, /* a scanf format: each later argument is written on the host */

    /* Devices and handles. */
    ARG_DEVICE,
    ARG_DST_DEVICE_ID,
    ARG_SRC_DEVICE_ID,
    ARG_OUT_INT,
    ARG_STREAM,
    ARG_OUT_STREAM,
    ARG_EVENT,
    ARG_OUT_EVENT,
    ARG_FLAGS,
    ARG_CAPTURE_MODE,
    ARG_ATTRIBUTE,
    ARG_CALLBACK,
    ARG_USER_DATA,
    ARG_CONTEXT, /* the call concerns this context, which may be any device's */
    ARG_GRAPH,
    ARG_NODE_TYPE,
    ARG_POOL,
    ARG_ALLOCATION_TYPE, /* cudaMemAllocationType */
    ARG_LOCATION_TYPE,   /* cudaMemLocationType */

    /* Launches. */
    ARG_KERNEL,
    ARG_GRID,  /* a dim3 by value, or with `size` 4 one of three consecutive extents */
    ARG_BLOCK, /* likewise */
    ARG_SHARED_BYTES,
    ARG_KERNEL_ARGUMENTS,
    ARG_PACKED_ARGUMENTS, /* the driver's `extra` */
    ARG_LAUNCH_CONFIG,    /* a pointer to cudaLaunchConfig_t or CUlaunchConfig */
    ARG_ATTRIBUTE_LIST,   /* a launch's has LAYOUT_LAUNCH_ATTRIBUTE, and a copy's LAYOUT_COPY_ATTRIBUTES */
    ARG_ATTRIBUTE_COUNT,  /* 1 where there is a list and no count */

    ARG_ROLE_COUNT
} ApiRole;

enum { API_OPERAND_POINTER = 1, API_SOURCE_IN_STREAM_ORDER = 1 };

/* The structs of rules/api_layouts.c. Where the driver's twin has the same offsets, one layout serves both. */
typedef enum {
    LAYOUT_NONE,
    LAYOUT_EXTENT,
    LAYOUT_PITCHED_RESULT,
    LAYOUT_PITCHED_DST,
    LAYOUT_COPY_3D,
    LAYOUT_COPY_3D_PEER,
    LAYOUT_DRIVER_COPY_2D,
    LAYOUT_DRIVER_COPY_3D,
    LAYOUT_COPY_OPERATION,
    LAYOUT_COPY_ATTRIBUTES,
    LAYOUT_LAUNCH_CONFIG,
    LAYOUT_DRIVER_LAUNCH_CONFIG,
    LAYOUT_LAUNCH_ATTRIBUTE,
    LAYOUT_KERNEL_NODE,
    LAYOUT_MEMSET_NODE,
    LAYOUT_HOST_NODE,
    LAYOUT_ALLOCATION_NODE,
    LAYOUT_ANY_NODE,
    LAYOUT_POOL_PROPERTIES,
    LAYOUT_LOCATION,
    LAYOUT_RESOURCE,
    LAYOUT_COUNT
} ApiLayoutId;

typedef struct {
    const char *name; /* as in source, such as "dstPtr.ptr"; NULL if the struct has no field with the role */
    unsigned short offset;
    unsigned char size; /* 12 for a grid or a block: three extents */
} ApiField;

typedef struct {
    const char *name; /* of the C type */
    size_t size;
    ApiField fields[ARG_ROLE_COUNT]; /* by role */
} ApiLayout;

/* When a library ignores a pointer, so that any value will do. Another parameter, its decider, says so. */
typedef enum {
    DUMMY_NEVER,
    DUMMY_IF_ZERO,        /* the decider is 0: a workspace's size, or CUSOLVER_EIG_MODE_NOVECTOR */
    DUMMY_IF_ZERO_FACTOR, /* the decider points to a factor of zero */
    DUMMY_IF_NO_VECTORS,  /* the decider is LAPACK's job 'N' or 'O' */
} ApiDummy;

typedef struct {
    const char *name; /* with `dummy`, the decider's name follows its NUL */
    ApiRole role;
    unsigned char size;   /* 0 for the role's usual size */
    unsigned char layout; /* an ApiLayoutId: of the struct that it is (ARG_STRUCT) or else points to */
    unsigned char dummy;  /* an ApiDummy */
} ApiParameter;

enum { API_MAX_PARAMETERS = 26, API_MAX_FUNCTIONS = 4096 };

typedef struct {
    const char *name;
    ApiFamily family;
    ApiAction action;
    MemorySpace space;
    unsigned flags; /* a set of ApiFlag */
    ApiParameter parameters[API_MAX_PARAMETERS];
} ApiFunction;

/* Finds a row by the name in source, in a symbol table or in CUPTI. _ptsz, _ptds, _64 and __builtin_ are ignored, and
 * so is a version such as _v2 unless it has a row of its own. Returns NULL for a function with no row. */
const ApiFunction *api_find(const char *name);
/* The same for a call in source, where C++ overloads and older toolkits give one name several parameter lists. */
const ApiFunction *api_find_overload(const char *name, int argument_count);
/* Whether the table was written with this exported symbol or CUPTI callback in mind. api_find also gives a row for a
 * later version of a function, whose parameters may differ. */
bool api_knows_symbol(const char *name);
/* Whether stream 0 is the calling thread's own stream, and not the legacy one, in the function with this name. */
bool api_symbol_is_per_thread(const char *name);
size_t api_count(void);
const ApiFunction *api_at(size_t index);

/* The position of the first parameter with this role, or -1. */
int api_position(const ApiFunction *function, ApiRole role);
int api_parameter_count(const ApiFunction *function);
/* For runtime and driver rows: a parameter's size in bytes, and its offset in CUPTI's parameter record. */
size_t api_parameter_size(const ApiFunction *function, int position);
size_t api_parameter_offset(const ApiFunction *function, int position);

const ApiLayout *api_layout(ApiLayoutId id);

/* Where a call has an operand: a parameter, or a field of the struct that a parameter is or points to. */
typedef struct {
    int position;          /* -1 if it has none */
    const ApiField *field; /* NULL for the parameter itself */
    bool is_by_value;      /* the parameter is the struct */
} ApiPlace;

ApiPlace api_locate(const ApiFunction *function, ApiRole role);

/* Whether a function with this name belongs to CUDA or one of its libraries, row or not, and to which family. */
bool api_family_of(const char *name, ApiFamily *family);
/* Whether a type with this name, as spelled or canonical ("cudaError_t", "cudaError"), is such a function's status. */
bool api_is_status_type(const char *name);

/* A row of rules/api/handles.def. */
typedef struct {
    const char *noun;
    bool is_bound_to_device;
    const char *destroyer;
    const char *makers[6]; /* ends in NULL */
} ApiHandle;

/* NULL if it makes none. */
const ApiHandle *api_handle_made_by(const ApiFunction *function);
bool api_destroys_handle(const ApiFunction *function);

/* What CUDA does. */

/* It changes no memory, stream, event or current device, so that most rules treat it as API_OTHER. */
static inline bool api_is_bookkeeping(const ApiFunction *function) {
    return function->action == API_OTHER || function->action >= API_ELAPSED_TIME;
}

typedef enum {
    RETURNS_UNKNOWN,         /* it depends on a space that is not known */
    RETURNS_AT_ONCE,         /* both sides are in use until the stream gets there */
    RETURNS_STAGED,          /* the source has been read, but the destination is in use and nothing was waited for */
    RETURNS_STAGED_IN_ORDER, /* the same, except that the stream's earlier work may be done */
    RETURNS_DONE,            /* and so is the stream's earlier work */
} ApiReturn;

/* How far an API_COPY or API_MEMSET has come when it returns, outside a capture. A symbol is SPACE_DEVICE. A memset
 * ignores `from`. */
ApiReturn api_transfer_return(const ApiFunction *function, MemorySpace to, MemorySpace from);
/* Whether a library call leaves work on its device pointers running, in its handle's stream or its ARG_STREAM. */
bool api_library_enqueues(const ApiFunction *function);

/* Whether CUDA has started in the process once this has succeeded, and whether it may fail in a child forked after
 * that. cudaGetDeviceCount and cudaGetDeviceProperties may: that CUDA 13.0 answers from memory is not promised. */
bool api_starts_driver(const ApiFunction *function);
bool api_fails_after_fork(const ApiFunction *function);
/* Whether what this function allocated outlives cudaDeviceReset and the end of its context. */
bool api_survives_reset(const ApiFunction *creator);

/* A call that is made while a capture goes on. Leave false what is not known. */
typedef struct {
    bool
        is_restricted; /* neither the capture's mode nor the thread's is relaxed; for another thread, both are global */
    bool in_captured_stream;
    bool in_other_stream;    /* surely not a captured one */
    bool in_legacy_stream;   /* while a blocking stream is captured. Not so with the per-thread default stream */
    bool has_captured_event; /* last recorded in the capture */
    bool frees_older_memory; /* which no graph allocated */
} ApiCaptureCall;

typedef enum {
    CAPTURE_ALLOWS,
    CAPTURE_MODE_FORBIDS,  /* the relaxed mode would allow it */
    CAPTURE_CANNOT_WAIT,   /* it waits for captured work, or asks about it */
    CAPTURE_CANNOT_RECORD, /* a graph cannot hold it */
} ApiCaptureFault;

ApiCaptureFault api_capture_fault(const ApiFunction *function, ApiCaptureCall call);

/* The space of a pool's memory. It is released with cudaFree or cudaFreeAsync wherever it lies. An API_GET_POOL that
 * has neither role gives a device's pool. */
MemorySpace api_pool_space(int64_t allocation_type, int64_t location_type);
/* The role of the field that one side of a driver's copy uses, by its ARG_DST_TYPE or ARG_SRC_TYPE; or ARG_NONE. */
ApiRole api_typed_side(int64_t type, bool is_destination);

/* What an API_ANY_NODE amounts to: an action, and the layout at an offset in its struct. */
typedef struct {
    ApiAction action;
    ApiLayoutId layout;
    size_t offset;
} ApiNode;

ApiNode api_node(ApiFamily family, int64_t type);

typedef enum {
    ATTRIBUTE_OTHER,
    ATTRIBUTE_RECORDS_EVENT, /* ARG_EVENT, in the launch's stream, at the latest when the kernel ends */
    ATTRIBUTE_SHARED_LIMIT,  /* ARG_VALUE is the most dynamic shared memory that the kernel may have */
    ATTRIBUTE_SHARED_MODE,   /* ARG_VALUE is an ApiSharedMode */
} ApiAttribute;

/* cudaSharedMemoryMode. Any but the default sets aside ATTRIBUTE_SHARED_LIMIT, and a launch's overrides its kernel's.
 */
typedef enum {
    SHARED_MODE_DEFAULT,
    SHARED_MODE_PORTABLE,  /* 48 KiB */
    SHARED_MODE_OPT_IN,    /* all that the device lets a kernel opt in to */
    SHARED_MODE_OVERSIZED, /* this and later ones: more than that, by an amount that depends on the card */
} ApiSharedMode;

/* The two APIs number this attribute of a function differently. */
enum { API_RUNTIME_SHARED_MODE = 16, API_DRIVER_SHARED_MODE = 17 };

/* The meaning of the ARG_ATTRIBUTE of a launch's attribute, and of an API_SET_FUNCTION_ATTRIBUTE. */
ApiAttribute api_launch_attribute(int64_t id);
ApiAttribute api_function_attribute(ApiFamily family, int64_t id);

/* The position of the parameter that decides whether this one is a dummy, or -1 if it never is. */
int api_decider(const ApiFunction *function, int position);
/* `value` is the decider's, or for DUMMY_IF_ZERO_FACTOR whether what it points to is not zero. */
bool api_is_dummy(const ApiParameter *parameter, int64_t value);

#endif
