// gpus: 2
// Increments a buffer on GPU 0, hands it to GPU 1 and increments it there.
// After switching back and forth, the second buffer is allocated on GPU 0. The download is not checked.
#include "../../kernels/check.cuh"
#include "../../kernels/shift.cuh"

constexpr int kCount = 256;

int main() {
    const size_t bytes = kCount * sizeof(float);
    float *on_first, *on_second;
    CHECK(cudaSetDevice(0));
    CHECK(cudaMalloc(&on_first, bytes));
    CHECK(cudaMemset(on_first, 0, bytes));
    CHECK(cudaSetDevice(1));
    CHECK(cudaDeviceSynchronize());

    CHECK(cudaSetDevice(0));
    shift<<<1, kCount>>>(on_first, kCount, 1.0f);
    CHECK(cudaGetLastError());
    CHECK(cudaMalloc(&on_second, bytes));

    CHECK(cudaSetDevice(1));
    CHECK(cudaMemcpyPeer(on_second, 1, on_first, 0, bytes)); // expect: wrong-device-ptr
    shift<<<1, kCount>>>(on_second, kCount, 1.0f);           // allow: wrong-device-ptr
    CHECK(cudaGetLastError());

    float result[kCount];
    cudaMemcpy(result, on_second, bytes, cudaMemcpyDeviceToHost); // expect: unchecked-call
    CHECK(cudaFree(on_second));
    CHECK(cudaFree(on_first));

    int wrong = 0;
    for (float value : result)
        wrong += value != 2.0f;
    std::printf("%d wrong elements\n", wrong);
    return wrong == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
