// Launches that stay inside their buffers, some only thanks to the grid, a flag or the data.
// lint-only
#include <cstdlib>
#include <cstring>

#define OK(call) do { if ((call) != cudaSuccess) std::abort(); } while (0)

static float *floats(size_t count) {
    float *memory;
    OK(cudaMalloc(&memory, count * sizeof(float)));
    OK(cudaMemset(memory, 0, count * sizeof(float)));
    return memory;
}

static void finish(void *memory) {
    OK(cudaGetLastError());
    OK(cudaFree(memory));
}

__device__ int global_index() { return blockIdx.x * blockDim.x + threadIdx.x; }

__global__ void guarded(float *out, int n) {
    int i = global_index();
    if (i >= n) return;
    out[i] = 1;
}

__global__ void unguarded(float *out) { out[global_index()] = 1; }

__global__ void strided(float *out, int n) {
    for (int i = global_index(); i < n; i += gridDim.x * blockDim.x) out[i] = 1;
}

__global__ void planar(float *out, int width, int height) {
    int x = global_index(), y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x < width && y < height) out[y * width + x] = 1;
}

struct Matrix { float *cells; int rows, columns; };

__global__ void by_rows(Matrix m) {
    int row = global_index();
    if (row < m.rows)
        for (int k = 0; k < m.columns; k++) m.cells[row * m.columns + k] = 1;
}

__global__ void differences(float *values, int count) {
    int i = global_index();
    if (i < count) values[i] = i % 2 ? 0 : 1;
    __syncthreads();
    if (i < count) values[i + 1] = 2;
}

__global__ void tiled(float *out) {
    __shared__ float tile[128];
    tile[threadIdx.x] = 1;
    __syncthreads();
    if (threadIdx.x == 0) out[blockIdx.x] = tile[0];
}

__global__ void every_other(float *out, int n) {
    int i = global_index();
    if (i < n && i % 2 == 0) out[i / 2] = 1;
}

__global__ void optional(float *out, int n, bool has_tail) {
    int i = global_index();
    if (i < n) out[has_tail ? n + i : i] = 1;
    if (has_tail && i < n) out[n + i] = 2;
}

__global__ void until_marked(float *out, int limit) {
    for (int k = 0; k < limit; k++) {
        if (out[k] == 0) break;
        out[k] = 1;
    }
}

__global__ void clamped(float *out, int n) {
    int i = global_index();
    if (i >= n) i = n - 1;
    out[i] = 1;
}

__global__ void either_bound(float *out, int n, int m) {
    int i = global_index();
    if (i < n || i < m) out[i] = 1;
}

__global__ void in_steps(float *out, int n) {
    for (int k = 0; k < n; k += 4) out[k] = 1;
}

void exact(int n, int height, bool has_tail) {
    float *d = floats(n);
    guarded<<<(n + 255) / 256, 256>>>(d, n);
    unguarded<<<n / 256, 256>>>(d); // allow: truncated-grid
    strided<<<32, 128>>>(d, n);
    differences<<<n / 64 + 1, 64>>>(d, n - 1);
    every_other<<<(2 * n + 255) / 256, 256>>>(d, 2 * n);
    optional<<<(n + 255) / 256, 256>>>(d, n, has_tail);
    until_marked<<<1, 1>>>(d, 2 * n);
    clamped<<<n / 256 + 1, 256>>>(d, n);
    finish(d);
    d = floats(n * height);
    planar<<<dim3((n + 15) / 16, (height + 15) / 16), dim3(16, 16)>>>(d, n, height);
    by_rows<<<(height + 63) / 64, 64>>>(Matrix{d, height, n});
    finish(d);
}

void limited_by_the_grid(int n) {
    float *d = floats(256);
    guarded<<<2, 128>>>(d, 1000);
    either_bound<<<4, 128>>>(d, 100, 256);
    in_steps<<<1, 1>>>(d, 256);
    tiled<<<256, 128>>>(d);
    finish(d);
    d = floats(n * 64);
    guarded<<<n, 64>>>(d, n * 128);
    finish(d);
}
