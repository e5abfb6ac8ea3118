// gpus: 2
// One POSIX thread for each GPU sums its share of 1..2048.
// The main thread allocates every share without selecting a device, so all of them land on GPU 0.
#include "../../kernels/check.cuh"
#include "../../kernels/sum.cuh"

#include <pthread.h>

constexpr int kDevices = 2, kShare = 1024;

struct Share {
    int device;
    int values[kShare];
    int *d_values, *d_total;
    int total;
};

static void *sum_share(void *argument) {
    Share *share = static_cast<Share *>(argument);
    CHECK(cudaSetDevice(share->device));
    CHECK(cudaMemcpy(share->d_values, share->values, sizeof share->values, cudaMemcpyHostToDevice));
    CHECK(cudaMemcpy(share->d_total, &share->total, sizeof(int), cudaMemcpyHostToDevice));
    sum_into<<<kShare / 256, 256>>>(share->d_values, kShare, share->d_total); // allow: wrong-device-ptr
    CHECK(cudaGetLastError());
    CHECK(cudaMemcpy(&share->total, share->d_total, sizeof(int), cudaMemcpyDeviceToHost));
    return nullptr;
}

int main() {
    Share shares[kDevices] = {};
    for (int d = 0; d < kDevices; d++) {
        shares[d].device = d;
        for (int i = 0; i < kShare; i++)
            shares[d].values[i] = d * kShare + i + 1;
        CHECK(cudaMalloc(&shares[d].d_values, kShare * sizeof(int))); // expect: alloc-before-set-device
        CHECK(cudaMalloc(&shares[d].d_total, sizeof(int)));           // expect: alloc-before-set-device
    }

    pthread_t threads[kDevices];
    for (int d = 0; d < kDevices; d++)
        if (pthread_create(&threads[d], nullptr, sum_share, &shares[d]) != 0)
            std::abort();
    int total = 0;
    for (int d = 0; d < kDevices; d++) {
        pthread_join(threads[d], nullptr);
        total += shares[d].total;
        CHECK(cudaFree(shares[d].d_values));
        CHECK(cudaFree(shares[d].d_total));
    }

    const int count = kDevices * kShare;
    std::printf("sum = %d\n", total);
    return total == count * (count + 1) / 2 ? EXIT_SUCCESS : EXIT_FAILURE;
}
