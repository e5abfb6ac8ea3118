// The default stream, used on purpose or safely.
// lint-only
#include <cstdlib>
#include <mutex>
#define OK(call) do { if ((call) != cudaSuccess) abort(); } while (0)
#define LAUNCHED() OK(cudaGetLastError())

__global__ void fill(float *x) { x[threadIdx.x] = 1; }

void written_out(float *x, cudaStream_t stream) {
    fill<<<1, 32, 0, stream>>>(x);
    fill<<<1, 32, 0, 0>>>(x);
    LAUNCHED();
}

void only_without_one(float *x, cudaStream_t stream) {
    if (stream) fill<<<1, 32, 0, stream>>>(x);
    else fill<<<1, 32>>>(x);
    LAUNCHED();
}

void after_a_wait(float *x, float *host, cudaStream_t stream) {
    fill<<<1, 32, 0, stream>>>(x);
    LAUNCHED();
    OK(cudaStreamSynchronize(stream));
    OK(cudaMemcpy(host, x, 128, cudaMemcpyDeviceToHost));
}

void uploads_first(float *x, const float *host, cudaStream_t stream) {
    OK(cudaMemcpy(x, host, 128, cudaMemcpyHostToDevice));
    fill<<<1, 32, 0, stream>>>(x);
    LAUNCHED();
}

void makes_its_own(float *x) {
    cudaStream_t stream;
    OK(cudaStreamCreate(&stream));
    fill<<<1, 32>>>(x);
    fill<<<1, 32, 0, stream>>>(x);
    LAUNCHED();
    OK(cudaStreamDestroy(stream));
}
