// Bug: a CUdeviceptr is cast to char * to build a host string (after https://github.com/sonots/cumo/pull/174)
// link: -lcuda
// lint-only
#include <cuda.h>
#include <string>
#include <iostream>

template <class Status> void drv_at(Status status, const char *text, int line) {
    if (static_cast<int>(status) == 0) return;
    std::cerr << "line " << line << ": " << text << " gave " << static_cast<int>(status) << '\n';
    std::exit(3);
}
#define DRV(expr) drv_at((expr), #expr, __LINE__)

static std::string fetch(CUdeviceptr address, size_t length) {
    std::string text;
    text.assign(reinterpret_cast<const char *>(address), length);  // expect: host-deref-device-ptr
    return text;
}

int main() {
    CUdevice device;
    CUcontext context;
    DRV(cuInit(0));
    DRV(cuDeviceGet(&device, 0));
    DRV(cuDevicePrimaryCtxRetain(&context, device));
    DRV(cuCtxSetCurrent(context));
    CUdeviceptr blob;
    DRV(cuMemAlloc(&blob, 48));
    DRV(cuMemsetD8(blob, '=', 48));
    std::cout << fetch(blob, 48) << '\n';
    DRV(cuMemFree(blob));
    DRV(cuDevicePrimaryCtxRelease(device));
}
