// Corrected form of: a tall matrix puts more than 65535 blocks on the grid's y axis (after https://github.com/ml-explore/mlx/issues/2267)
// lint-only
#include <cstdio>
#include <cstdlib>

inline void live(cudaError_t code) {
    if (code != cudaSuccess) {
        std::fprintf(stderr, "fatal: %s\n", cudaGetErrorString(code));
        std::abort();
    }
}

struct Shape { unsigned rows, cols; };

__global__ void stamp(unsigned char *m, Shape s) {
    for (unsigned r = blockIdx.y; r < s.rows; r += gridDim.y) {
        unsigned c = blockIdx.x * blockDim.x + threadIdx.x;
        if (c < s.cols) m[size_t(r) * s.cols + c] = r ^ c;
    }
}

static dim3 cover(Shape s, unsigned threads) {
    dim3 grid;
    grid.x = (s.cols + threads - 1) / threads;
    grid.y = s.rows < 65535 ? s.rows : 65535;
    return grid;
}

int main() {
    const Shape shape{32 * 4096, 48};
    unsigned char *m;
    live(cudaMalloc(&m, size_t(shape.rows) * shape.cols));
    stamp<<<cover(shape, 32), 32>>>(m, shape);
    live(cudaGetLastError());
    live(cudaDeviceSynchronize());
    live(cudaFree(m));
}
