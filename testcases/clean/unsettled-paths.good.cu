// Paths that the engine drops or cuts short must not leave findings behind.
// lint-only
#include <cstdio>
#include <cstdlib>
#include <cuda.h>

#define CHECK(call) do { if ((call) != cudaSuccess) exit(1); } while (0)
#define DRIVER(call) do { CUresult r = (call); const char *text; if (r) { cuGetErrorString(r, &text); puts(text); } } while (0)

int setting(const char *name);
__global__ void fill(float *out) { out[threadIdx.x] = 1; }
__global__ void fill_slowly(float *out) { out[threadIdx.x] = 1; }

struct Tensors { float *input, *hidden, *scores, *weights, *output; };

static void carve(float **parts[], int count, float *block) {
    for (int i = 0; i < count; i++)
        *parts[i] = block + 32 * i;
}

void table_filled_deep_in_loops(float *block, int count) {
    for (int epoch = 0; epoch < setting("epochs"); epoch++)
        for (int step = 0; step < setting("steps"); step++) {
            Tensors t;
            float **parts[] = {&t.input, &t.hidden, &t.scores, &t.weights, &t.output};
            carve(parts, count, block);
            fill<<<1, 32>>>(t.output);
            CHECK(cudaGetLastError());
        }
}

void fallback_launch(float *out) {
    cudaError_t status = cudaFuncSetAttribute(fill, cudaFuncAttributeMaxDynamicSharedMemorySize, 1 << 16);
    cudaGetLastError();
    if (status == cudaSuccess)
        fill<<<1, 32, 1 << 16>>>(out);
    else
        fill_slowly<<<1, 32>>>(out);
    CHECK(cudaGetLastError());
}

void describe_failure() { DRIVER(cuCtxSynchronize()); }

void interval_known_to_be_one(float *device, int interval) {
    if (interval != 1)
        return;
    float *pinned;
    CHECK(cudaMallocHost(&pinned, sizeof *pinned));
    CHECK(cudaMemcpyAsync(pinned, device, sizeof *pinned, cudaMemcpyDeviceToHost));
    if (setting("step") % interval == 0)
        CHECK(cudaStreamSynchronize(0));
    printf("%f\n", *pinned);
    CHECK(cudaFreeHost(pinned));
}

static void launch_variant(int variant, float *out) {
    switch (variant) {
    case 0: case 1: case 2: case 3: fill<<<1, 32>>>(out); break;
    case 50: fill_slowly<<<1, 32>>>(out);
    }
}

void launches_of_late_iterations(float *out) {
    for (int variant = 0; variant < 100; variant++)
        launch_variant(variant, out);
    CHECK(cudaGetLastError());
}
