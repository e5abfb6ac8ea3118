// Legal: a registered vector is a kernel's output, and a polled event orders the read
// lint-only
#include <thread>
#include <vector>
#include <cstdio>
#include <cstdlib>

inline void fine(cudaError_t code) {
    if (code != cudaSuccess) {
        std::fprintf(stderr, "fatal: %s\n", cudaGetErrorString(code));
        std::abort();
    }
}

__global__ void number(int *out, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) out[i] = i;
}

int main(int argc, char **argv) {
    const int asked = argc > 1 ? std::atoi(argv[1]) : 1000;
    const int padded = (asked + 127) & ~127;
    std::vector<int> rows(padded);
    fine(cudaHostRegister(rows.data(), rows.size() * sizeof(int), cudaHostRegisterMapped));
    int *alias;
    fine(cudaHostGetDevicePointer(&alias, rows.data(), 0));
    cudaEvent_t done;
    fine(cudaEventCreate(&done));
    number<<<padded / 128, 128>>>(alias, asked);
    fine(cudaGetLastError());
    fine(cudaEventRecord(done));
    cudaError_t state;
    while ((state = cudaEventQuery(done)) == cudaErrorNotReady) std::this_thread::yield();
    fine(state);
    const bool right = rows[asked - 1] == asked - 1;
    fine(cudaEventDestroy(done));
    fine(cudaHostUnregister(rows.data()));
    return !right;
}
