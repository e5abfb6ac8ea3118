/* CUDA for the stand-in for CuPy. The simulator cannot check calls that ctypes looks up itself. */
#include <assert.h>
#include <cuda.h>
#include <cuda_runtime_api.h>

#define OK(call) assert((call) == 0)

void *allocate(size_t bytes, int is_pinned) {
    void *memory;
    OK(is_pinned ? cudaMallocHost(&memory, bytes) : cudaMalloc(&memory, bytes));
    return memory;
}

void *make_stream(void) {
    cudaStream_t stream;
    OK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    return stream;
}

void *load(const char *code, const char *name) {
    CUmodule module;
    CUfunction kernel;
    OK(cuModuleLoadData(&module, code));
    OK(cuModuleGetFunction(&kernel, module, name));
    return kernel;
}

void launch(CUfunction kernel, CUstream stream, void **arguments) {
    OK(cuLaunchKernel(kernel, 1, 1, 1, 32, 1, 1, 0, stream, arguments, NULL));
}

void transfer(void *to, const void *from, size_t bytes, cudaStream_t stream) {
    OK(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream));
}

void synchronise(void) {
    OK(cudaDeviceSynchronize());
}
