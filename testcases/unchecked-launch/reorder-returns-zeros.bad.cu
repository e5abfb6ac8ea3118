// Bug: only the synchronise is checked, so a refused launch yields zeros (after https://github.com/us4useu/arrus/pull/359)
// lint-only
#include <vector>
#include <stdexcept>

inline void raise_if(cudaError_t result) {
    if (result) throw std::runtime_error(cudaGetErrorName(result));
}

__global__ void reorder(short *out, int samples) {
    int s = blockIdx.y * blockDim.y + threadIdx.y;
    if (s < samples) out[s * 32 + threadIdx.x] = 31 - threadIdx.x;
}

static std::vector<short> acquire(int samples) {
    std::vector<short> frame(size_t(samples) * 32);
    short *out;
    raise_if(cudaMalloc(&out, frame.size() * sizeof(short)));
    const dim3 threads(32, 8), blocks(1, (samples + 7) / 8);
    reorder<<<blocks, threads>>>(out, samples);  // expect: unchecked-launch
    raise_if(cudaDeviceSynchronize());
    raise_if(cudaMemcpy(frame.data(), out, frame.size() * sizeof(short), cudaMemcpyDeviceToHost));
    raise_if(cudaFree(out));
    return frame;
}

int main(int argc, char **argv) {
    return acquire(argc > 1 ? atoi(argv[1]) : 2048).front() == 31 ? 0 : 1;
}
