// Corrected form of: ceil is applied after an integer division, so the image's edge is skipped
// lint-only
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#define IMG(call)                                                                     \
    do {                                                                              \
        cudaError_t e_ = (call);                                                      \
        if (e_ != cudaSuccess) {                                                      \
            fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, cudaGetErrorName(e_)); \
            exit(2);                                                                  \
        }                                                                             \
    } while (0)
#define TILE 16

__global__ void invert(uchar4 *image, int width, int height) {
    int x = blockIdx.x * TILE + threadIdx.x, y = blockIdx.y * TILE + threadIdx.y;
    if (x >= width || y >= height) return;
    image[y * width + x].x ^= 0xff;
}

int main(int argc, char **argv) {
    int width = argc > 2 ? atoi(argv[1]) : 500, height = argc > 2 ? atoi(argv[2]) : 375;
    uchar4 *image;
    IMG(cudaMalloc(&image, sizeof(uchar4) * width * height));
    IMG(cudaMemset(image, 0, sizeof(uchar4) * width * height));
    dim3 grid(ceil(width / (float)TILE), ceil(height / (float)TILE));
    invert<<<grid, dim3(TILE, TILE)>>>(image, width, height);
    IMG(cudaGetLastError());
    IMG(cudaDeviceSynchronize());
    IMG(cudaFree(image));
    return 0;
}
