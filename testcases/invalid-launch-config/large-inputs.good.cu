// Counts that are clamped, tested, split up or small by nature.
// lint-only
#include <algorithm>
#include <cstdint>
#include <cstdlib>
#define OK(call) do { if ((call) != 0) abort(); } while (0)
#define LAUNCHED() OK(cudaGetLastError())

__global__ void clear(float *x) { x[blockIdx.y] = 0; }

void clamped(float *x, int rows) { clear<<<dim3(1, std::min(rows, 65535)), 32>>>(x); LAUNCHED(); }
void chosen(float *x, int rows) { clear<<<dim3(1, rows < 65535 ? rows : 65535), 32>>>(x); LAUNCHED(); }
void tested(float *x, int rows) { if (rows > 65535) abort(); clear<<<dim3(1, rows), 32>>>(x); LAUNCHED(); }
void product_tested(float *x, int batch, int heads) { if (batch * heads > 65535) abort(); clear<<<dim3(1, batch * heads), 32>>>(x); LAUNCHED(); }
void asks_device(float *x, int rows) {
    cudaDeviceProp device;
    OK(cudaGetDeviceProperties(&device, 0));
    if (rows > device.maxGridSize[1]) return;
    clear<<<dim3(1, rows), device.maxThreadsPerBlock>>>(x);
    LAUNCHED();
}
void in_parts(float *x, int rows) {
    for (int first = 0; first < rows; first += 65535) clear<<<dim3(1, std::min(rows - first, 65535)), 32>>>(x + first);
    LAUNCHED();
}
void in_tiles(float *x, int rows) { clear<<<dim3(1, (rows + 31) / 32), 32>>>(x); LAUNCHED(); }
void few(float *x, int heads, size_t layers) { clear<<<dim3(1, layers, heads), 32>>>(x); LAUNCHED(); }
static void by_channel(float *x, int channels) { clear<<<dim3(1, channels), 32>>>(x); LAUNCHED(); }
void named_later(float *x, int64_t d2) { by_channel(x, d2); }
