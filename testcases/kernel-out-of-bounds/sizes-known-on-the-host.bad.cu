// Launches whose own arguments prove that a thread leaves its buffer.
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

void half(int n) {
    float *d = floats(n / 2);
    guarded<<<(n + 255) / 256, 256>>>(d, n); // expect: kernel-out-of-bounds
    finish(d);
}

void rounded_up() {
    float *d = floats(1000);
    unguarded<<<(1000 + 255) / 256, 256>>>(d); // expect: kernel-out-of-bounds
    finish(d);
}

void pairs(int n) {
    float *d = floats(n);
    strided<<<32, 128>>>(d, 2 * n); // expect: kernel-out-of-bounds
    finish(d);
}

void one_row_short(int width, int height) {
    float *d = floats(width * (height - 1));
    planar<<<dim3((width + 15) / 16, (height + 15) / 16), dim3(16, 16)>>>(d, width, height); // expect: kernel-out-of-bounds
    finish(d);
}

void square_of_the_wrong_side() {
    Matrix m = {floats(64 * 64), 64, 80};
    by_rows<<<1, 64>>>(m); // expect: kernel-out-of-bounds
    finish(m.cells);
}

void last_neighbour(int n) {
    float *d = floats(n);
    differences<<<n / 64 + 1, 64>>>(d, n); // expect: kernel-out-of-bounds
    finish(d);
}

void block_wider_than_tile() {
    float *d = floats(4);
    tiled<<<4, 256>>>(d); // expect: kernel-out-of-bounds
    finish(d);
}

class Field {
    float *d;
    int n;

  public:
    explicit Field(int count) : n(count) { OK(cudaMalloc(&d, sizeof(float) * (n - 1))); }
    Field(const Field &) = delete;
    ~Field() { OK(cudaFree(d)); }
    void fill() {
        guarded<<<(n - 1) / 128 + 1, 128>>>(d, n); // expect: kernel-out-of-bounds
        OK(cudaGetLastError());
    }
};
