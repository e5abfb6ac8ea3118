// Corrected form of: memory from cuMemAllocHost is released with free (after https://github.com/wilicc/gpu-burn/pull/17)
// link: -lcuda
// lint-only
#include <cuda.h>
#include <iostream>

template <class Status> void call_at(Status status, const char *text, int line) {
    if (static_cast<int>(status) == 0) return;
    std::cerr << "line " << line << ": " << text << " gave " << static_cast<int>(status) << '\n';
    std::exit(3);
}
#define CALL(expr) call_at((expr), #expr, __LINE__)

template <class T> class Burner {
public:
    explicit Burner(int ordinal) {
        CALL(cuDeviceGet(&device_, ordinal));
        CALL(cuDevicePrimaryCtxRetain(&context_, device_));
        CALL(cuCtxSetCurrent(context_));
        CALL(cuMemAllocHost((void **)&faults_, sizeof(T)));
        CALL(cuMemAlloc(&counter_, sizeof(T)));
    }
    ~Burner() {
        CALL(cuMemFree(counter_));
        CALL(cuMemFreeHost(faults_));
        CALL(cuDevicePrimaryCtxRelease(device_));
    }
    T round() {
        CALL(cuMemsetD8(counter_, 0, sizeof(T)));
        CALL(cuMemcpyDtoH(faults_, counter_, sizeof(T)));
        return *faults_;
    }

private:
    CUdevice device_;
    CUcontext context_;
    CUdeviceptr counter_;
    T *faults_;
};

int main() {
    CALL(cuInit(0));
    auto *burner = new Burner<int>(0);
    int faults = burner->round();
    delete burner;
    return faults;
}
