/* Physical memory is shared anonymous memory. A reservation has a range of bytes as long as itself, into which each
 * mapping is mirrored, so that neighbours are contiguous and two mappings of one handle see each other's writes. */
#include "interposer/simulator/core/mappings.h"

#include "interposer/simulator/core/allocation.h"
#include "interposer/simulator/core/work.h"
#include "interposer/simulator/machine/notes.h"

#include <sys/mman.h>

typedef struct {
    Object object;
    CUmemAllocationProp properties;
    char *bytes;
    size_t size;
    int references; /* the program's, and one for each mapping */
} Physical;

static bool is_granular(uintptr_t value) {
    return value % MAPPING_GRANULARITY == 0;
}

cudaError_t addresses_reserve(void **start, size_t size, size_t alignment) {
    TRY(valid_if(start && size && is_granular(size) && (alignment & (alignment - 1)) == 0));
    const Block *reservation = memory_reserve(size, alignment);
    return reservation ? ANSWER(start, block_start(reservation)) : cudaErrorMemoryAllocation;
}

cudaError_t addresses_free(void *start, size_t size) {
    Block *reservation = memory_find_reservation(start);
    TRY(valid_if(reservation && block_start(reservation) == start && reservation->size == size));
    TRY(valid_if(!memory_find_overlap(start, size)));
    memory_release_reservation(reservation);
    return cudaSuccess;
}

cudaError_t physical_create(void **handle, size_t size, const CUmemAllocationProp *properties) {
    TRY(valid_if(handle && size && is_granular(size) && properties));
    if (properties->location.type != CU_MEM_LOCATION_TYPE_DEVICE) {
        machine_note_unsupported("cuMemCreate of host memory");
        return cudaErrorNotSupported;
    }
    int device = properties->location.id;
    TRY(machine_check_device(device));
    if (size > memory_available(device))
        return cudaErrorMemoryAllocation;
    char *bytes = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (bytes == MAP_FAILED)
        return cudaErrorMemoryAllocation;
    Physical *physical = object_create(OBJECT_PHYSICAL_MEMORY, sizeof *physical, NULL, NULL);
    *physical = (Physical){physical->object, *properties, bytes, size, 1};
    memory_charge(device, (ptrdiff_t)size);
    return ANSWER(handle, object_handle(physical));
}

static Physical *find_physical(const void *handle) {
    return object_find(handle, OBJECT_PHYSICAL_MEMORY);
}

static Block *find_mapping(const void *address) {
    Block *block = memory_find(address);
    return block && block->owner == OWNER_RESERVATION ? block : NULL;
}

cudaError_t physical_retain(void **handle, const void *address) {
    const Block *mapping = find_mapping(address);
    TRY(valid_if(handle && mapping && find_physical(mapping->source)));
    find_physical(mapping->source)->references++;
    return ANSWER(handle, mapping->source);
}

cudaError_t physical_release(void *handle) {
    Physical *physical = find_physical(handle);
    TRY(valid_if(physical));
    if (--physical->references == 0) {
        munmap(physical->bytes, physical->size);
        memory_charge(physical->properties.location.id, -(ptrdiff_t)physical->size);
        object_destroy(physical);
    }
    return cudaSuccess;
}

cudaError_t physical_properties(CUmemAllocationProp *properties, void *handle) {
    return find_physical(handle) ? ANSWER(properties, find_physical(handle)->properties) : cudaErrorInvalidValue;
}

cudaError_t mapping_create(char *start, size_t size, size_t offset, void *handle) {
    const Block *reservation = memory_find_reservation(start);
    Physical *physical = find_physical(handle);
    TRY(valid_if(reservation && physical && size && is_granular(size) && is_granular((uintptr_t)start)));
    if (offset != 0 || size != physical->size)
        return cudaErrorNotSupported; /* as on a real card */
    TRY(valid_if(block_holds(reservation, start, size) && !memory_find_overlap(start, size)));
    char *bytes = reservation->bytes + (start - block_start(reservation));
    if (mremap(physical->bytes, 0, size, MREMAP_MAYMOVE | MREMAP_FIXED, bytes) == MAP_FAILED)
        return cudaErrorMemoryAllocation;
    physical->references++;
    memory_map(start, size, bytes, physical->properties.location.id)->source = handle;
    return cudaSuccess;
}

static bool is_whole_mappings(const char *start, size_t size) {
    const char *next = start;
    for (const Block *mapping; next < start + size && (mapping = find_mapping(next)) && block_start(mapping) == next;)
        next += mapping->size;
    return size && next == start + size;
}

cudaError_t mapping_remove(char *start, size_t size) {
    TRY(valid_if(is_whole_mappings(start, size)));
    work_advance_all();
    for (char *next = start; next < start + size;) {
        Block *mapping = find_mapping(next);
        next += mapping->size;
        physical_release(mapping->source);
        memory_release(mapping);
    }
    return cudaSuccess;
}

/* Access only has to be possible: kernels are not held to it. */
cudaError_t mapping_set_access(char *start, size_t size, const struct cudaMemAccessDesc *access, size_t count) {
    TRY(valid_if(access && count && is_whole_mappings(start, size)));
    for (size_t i = 0; i < count; i++) {
        int device = location_number(access[i].location), owner = find_mapping(start)->device;
        TRY(device == owner ? cudaSuccess : machine_check_pool_access(owner, device, access[i].flags));
    }
    return cudaSuccess;
}
