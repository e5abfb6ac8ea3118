// lint-only
// A learner's program that puts a grey image into a CUDA array.
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <vector>
#include <cuda_runtime.h>

#define CHECK(call) do { cudaError_t e_ = (call); if (e_ != cudaSuccess) { \
    fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, cudaGetErrorString(e_)); exit(2); } } while (0)

int main() {
    const int width = 64, height = 48;
    std::vector<unsigned char> image(width * height, 200), back(width * height);
    cudaChannelFormatDesc format = cudaCreateChannelDesc<unsigned char>();
    cudaArray *texels;
    CHECK(cudaMallocArray(&texels, &format, width, height));
    CHECK(cudaMemcpy2DToArray(texels, 0, 0, image.data(), width, width, height, cudaMemcpyHostToDevice));
    CHECK(cudaMemcpy2DFromArray(back.data(), width, texels, 0, 0, width, height, cudaMemcpyDeviceToHost));
    CHECK(cudaFreeArray(texels));
    return back == image ? 0 : 1;
}
