// Scales a vector in a stream. A callback then starts a thread that verifies the result and releases the device copy.
#include "../../kernels/check.cuh"
#include "../../kernels/scale.cuh"

#include <thread>

constexpr int kCount = 1000, kFactor = 3;

struct Job {
    int *h_values = nullptr, *d_values = nullptr;
    std::thread finisher;
    int wrong = 0;
};

static void finish(Job *job) {
    for (int i = 0; i < kCount; i++)
        job->wrong += job->h_values[i] != i * kFactor;
    CHECK(cudaFree(job->d_values));
}

static void CUDART_CB on_downloaded(cudaStream_t, cudaError_t, void *argument) {
    Job *job = static_cast<Job *>(argument);
    job->finisher = std::thread(finish, job);
}

int main() {
    const size_t bytes = kCount * sizeof(int);
    Job job;
    cudaStream_t stream;
    CHECK(cudaStreamCreate(&stream));
    CHECK(cudaMallocHost(&job.h_values, bytes));
    CHECK(cudaMalloc(&job.d_values, bytes));
    for (int i = 0; i < kCount; i++)
        job.h_values[i] = i;

    CHECK(cudaMemcpyAsync(job.d_values, job.h_values, bytes, cudaMemcpyHostToDevice, stream));
    scale<<<4, 64, 0, stream>>>(job.d_values, kCount, kFactor);
    CHECK(cudaGetLastError());
    CHECK(cudaMemcpyAsync(job.h_values, job.d_values, bytes, cudaMemcpyDeviceToHost, stream));
    CHECK(cudaStreamAddCallback(stream, on_downloaded, &job, 0));
    CHECK(cudaStreamSynchronize(stream));
    job.finisher.join();

    CHECK(cudaFreeHost(job.h_values));
    CHECK(cudaStreamDestroy(stream));
    std::printf("%d wrong elements\n", job.wrong);
    return job.wrong == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
