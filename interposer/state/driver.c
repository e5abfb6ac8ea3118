#include "interposer/state/driver.h"

#include <cuda.h>

static Driver driver;

#define ASK(function, ...) (driver.function && driver.function(__VA_ARGS__) == CUDA_SUCCESS)

void driver_find(Driver *found, void *(*find)(const char *name)) {
    found->pointer_attribute = find("cuPointerGetAttribute");
    found->address_range = find("cuMemGetAddressRange_v2");
    found->current_device = find("cuCtxGetDevice");
    found->current_context = find("cuCtxGetCurrent");
    found->primary_state = find("cuDevicePrimaryCtxGetState");
    found->name[0] = find("cuFuncGetName");
    found->name[1] = find("cuKernelGetName");
    found->parameter[0] = find("cuFuncGetParamInfo");
    found->parameter[1] = find("cuKernelGetParamInfo");
    found->function_attribute = find("cuFuncGetAttribute");
    found->kernel_attribute = find("cuKernelGetAttribute");
}

void driver_connect(const Driver *found) {
    driver = *found;
}

static unsigned memory_type(uintptr_t address) {
    unsigned type = 0;
    return ASK(pointer_attribute, &type, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, address) ? type : 0;
}

bool driver_knows_address(uintptr_t address) {
    return memory_type(address) != 0;
}

MemorySpace driver_memory_space(uintptr_t address) {
    unsigned type = memory_type(address), is_managed = 0;
    if (ASK(pointer_attribute, &is_managed, CU_POINTER_ATTRIBUTE_IS_MANAGED, address) && is_managed)
        return SPACE_MANAGED;
    return type == CU_MEMORYTYPE_HOST ? SPACE_PINNED : type == CU_MEMORYTYPE_DEVICE ? SPACE_DEVICE : SPACE_UNKNOWN;
}

size_t driver_bytes_from(uintptr_t address) {
    uintptr_t start = 0;
    size_t size = 0;
    return ASK(address_range, &start, &size, address) ? start + size - address : 0;
}

int driver_current_device(void) {
    int device = -1;
    return ASK(current_device, &device) ? device : -1;
}

uintptr_t driver_current_context(void) {
    uintptr_t context = 0;
    return ASK(current_context, &context) ? context : 0;
}

bool driver_primary_context_is_active(int device) {
    unsigned flags = 0;
    int active = 1;
    return !ASK(primary_state, device, &flags, &active) || active;
}

const char *driver_kernel_name(uintptr_t kernel) {
    const char *name = NULL;
    return ASK(name[0], &name, kernel) || ASK(name[1], &name, kernel) ? name : NULL;
}

DriverAnswer driver_kernel_parameter(uintptr_t kernel, size_t index, size_t *offset, size_t *size) {
    const char *name = NULL;
    int form = ASK(name[0], &name, kernel) ? 0 : 1;
    int status =
        driver.parameter[form] ? driver.parameter[form](kernel, index, offset, size) : CUDA_ERROR_NOT_SUPPORTED;
    return status == CUDA_SUCCESS ? DRIVER_YES : status == CUDA_ERROR_INVALID_VALUE ? DRIVER_NO : DRIVER_CANNOT_SAY;
}

int driver_kernel_attribute(uintptr_t kernel, int attribute) {
    int value = -1;
    if (ASK(function_attribute, &value, attribute, kernel))
        return value;
    return ASK(kernel_attribute, &value, attribute, kernel, driver_current_device()) ? value : -1;
}
