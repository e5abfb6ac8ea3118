// OpenACC and OpenMP run statements on the device, and turn host pointers into device ones.
// lint-only
#include <cstdlib>

#define CHECK(call) do { if ((call) != cudaSuccess) exit(1); } while (0)

__global__ void twice(float *values) { values[threadIdx.x] *= 2; }

void openacc_on_cuda_memory(int n) {
    float *device;
    CHECK(cudaMalloc(&device, n * sizeof(float)));
#pragma acc data copyin(n)
#pragma acc parallel loop \
    deviceptr(device)
    for (int i = 0; i < n; i++)
        device[i] = i;
    CHECK(cudaFree(device));
}

void openmp_on_cuda_memory(int n) {
    float *device;
    CHECK(cudaMalloc(&device, n * sizeof(float)));
#pragma omp target teams distribute parallel for is_device_ptr(device)
    for (int i = 0; i < n; i++)
        device[i] = i;
    CHECK(cudaFree(device));
}

void cuda_on_openacc_memory() {
    float *values = (float *)calloc(32, sizeof(float));
#pragma acc data copy(values[0 : 32])
    {
#pragma acc host_data use_device(values)
        twice<<<1, 32>>>(values);
        CHECK(cudaGetLastError());
    }
    free(values);
}
