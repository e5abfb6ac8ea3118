// Bugs in plain C style, with sizes and counts that are known only at run time.
// lint-only
#include <cuda.h>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#define OK(call) do { if ((call) != cudaSuccess) abort(); } while (0)
#define LAUNCHED() OK(cudaGetLastError())

__global__ void scale(float *x, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) x[i] *= 2;
}

float **rows_on_device(int n) {
  float **rows;
  OK(cudaMalloc(&rows, n * sizeof *rows));
  for (int i = 0; i < n; i++) OK(cudaMalloc(&rows[i], 64));  // expect: host-deref-device-ptr
  return rows;
}

__global__ void touch_rows(float **rows) { rows[blockIdx.x][threadIdx.x] = 0; }
void host_rows_uploaded(int n, float **d_rows) {
  float **rows = (float **)malloc(n * sizeof *rows);
  for (int i = 0; i < n; i++) rows[i] = (float *)malloc(64);
  float **table;
  OK(cudaMalloc(&table, n * sizeof *table));
  OK(cudaMemcpy(table, rows, n * sizeof *rows, cudaMemcpyHostToDevice));
  touch_rows<<<n, 16>>>(table);  // expect: host-ptr-to-device
  LAUNCHED();
  OK(cudaFree(table));
}

void sizeof_pointer(float *d, const float *h) { OK(cudaMemcpy(d, h, sizeof(h), cudaMemcpyHostToDevice)); }  // expect: suspicious-size
void sizeof_pointer_to_doubles(double *d, const double *h) { OK(cudaMemcpy(d, h, sizeof(h), cudaMemcpyHostToDevice)); }  // expect: suspicious-size
void sizeof_other(double **d, int n) { OK(cudaMalloc(d, n * sizeof(float))); }  // expect: suspicious-size
void overflows(char **d) { int n = 50000; OK(cudaMalloc(d, n * n * sizeof(float))); }  // expect: suspicious-size

struct Particle { float x, y, z; };
void sizeof_field(Particle **d, int n) { OK(cudaMalloc(d, n * sizeof(Particle *))); }  // expect: suspicious-size

void offset_in_bytes(const float *h, int n) {
  float *d;
  OK(cudaMalloc(&d, 2 * n * sizeof *d));
  OK(cudaMemcpy(d + n * sizeof *d, h, n * sizeof *d, cudaMemcpyHostToDevice));  // expect: copy-out-of-bounds
  OK(cudaFree(d));
}

void last_chunk(const float *h) {
  float *d;
  OK(cudaMalloc(&d, 1000 * sizeof *d));
  for (int at = 0; at < 1000; at += 256)
    OK(cudaMemcpy(d + at, h + at, 256 * sizeof *d, cudaMemcpyHostToDevice));  // expect: copy-out-of-bounds
  OK(cudaFree(d));
}

void last_of_many_chunks(const float *h) {
  float *d;
  OK(cudaMalloc(&d, 20000 * sizeof *d));
  for (int i = 0; i <= 20; i++)
    OK(cudaMemcpy(d + i * 1000, h, 1000 * sizeof *d, cudaMemcpyHostToDevice));  // expect: copy-out-of-bounds
  OK(cudaFree(d));
}

void pitch_on_the_host_side(int w, int h) {
  float *d, host[16][10];
  size_t pitch;
  OK(cudaMallocPitch(&d, &pitch, 10 * sizeof(float), 16));
  OK(cudaMemcpy2D(host, pitch, d, pitch, 10 * sizeof(float), 16, cudaMemcpyDeviceToHost));  // expect: copy-out-of-bounds
  OK(cudaFree(d));
}

void address_of_pointer(int n) {
  float *d, h[64];
  OK(cudaMalloc(&d, sizeof h));
  OK(cudaMemcpy(&d, h, sizeof h, cudaMemcpyHostToDevice));  // expect: copy-direction
  OK(cudaFree(d));
}

int early_return(int n, FILE *in) {
  float *d;
  OK(cudaMalloc(&d, n));  // expect: leak
  if (fgetc(in) < 0) return -1;
  OK(cudaFree(d));
  return 0;
}

void skipped_iteration(int n, const int *skip) {
  for (int i = 0; i < n; i++) {
    float *d;
    OK(cudaMalloc(&d, 64));  // expect: leak
    if (skip[i]) continue;
    OK(cudaFree(d));
  }
}

void freed_only_when_verbose(int verbose) {
  float *d;
  OK(cudaMalloc(&d, 64));  // expect: leak
  if (verbose) OK(cudaFree(d));
}

void second_half_freed(int n) {
  float *d;
  OK(cudaMalloc(&d, 2 * n * sizeof *d));
  float *second = d + n;
  OK(cudaFree(second));  // expect: mismatched-free
}

void cleanup_label(int n) {
  float *a, *b;
  if (cudaMalloc(&a, n) != cudaSuccess) goto done;
  if (cudaMalloc(&b, n) != cudaSuccess) goto done;
done:
  OK(cudaFree(a));
  OK(cudaFree(b));  // expect: unallocated-ptr
}

void swapped_launch(float *x) {
  int n = 1 << 20;
  scale<<<256, (n + 255) / 256>>>(x, n);  // expect: invalid-launch-config
  LAUNCHED();
}

void rounded_too_late(float *x, int n) {
  scale<<<ceil(n / 256), 256>>>(x, n);  // expect: truncated-grid
  LAUNCHED();
}

void rounded_down_in_dim3(float *x, int n) {
  dim3 block(128), grid(n / block.x);
  scale<<<grid, block>>>(x, n);  // expect: truncated-grid
  LAUNCHED();
}

void at_least_one_block(float *x, int n) {
  scale<<<max(1, n / 256), 256>>>(x, n);  // expect: truncated-grid
  LAUNCHED();
}

void managed_read_early(int n) {
  float *x;
  OK(cudaMallocManaged(&x, n * sizeof *x));
  scale<<<(n + 255) / 256, 256>>>(x, n);
  LAUNCHED();
  printf("%f\n", x[n - 1]);  // expect: missing-sync
  OK(cudaFree(x));
}

__managed__ int total;
__global__ void count() { atomicAdd(&total, 1); }
int managed_variable_read_early() {
  count<<<1, 32>>>();
  LAUNCHED();
  return total;  // expect: missing-sync
}

void one_stream_of_many(int n, const float *d) {
  cudaStream_t s[2];
  float *h;
  OK(cudaMallocHost(&h, 128 * sizeof *h));
  for (int i = 0; i < 2; i++) OK(cudaStreamCreate(&s[i]));
  for (int i = 0; i < 2; i++) OK(cudaMemcpyAsync(h + 64 * i, d, 64 * sizeof *h, cudaMemcpyDeviceToHost, s[i]));
  OK(cudaStreamSynchronize(s[0]));
  for (int i = 0; i < 128; i++) printf("%f\n", h[i]);  // expect: missing-sync
  for (int i = 0; i < 2; i++) OK(cudaStreamDestroy(s[i]));
  OK(cudaFreeHost(h));
}

void written_out_early(const float *d, FILE *out) {
  float *h;
  OK(cudaMallocHost(&h, 512));
  OK(cudaMemcpyAsync(h + 64, d, 256, cudaMemcpyDeviceToHost));
  fwrite(h, 1, 512, out);  // expect: missing-sync
  OK(cudaFreeHost(h));
}

void launched_by_function() {
  float h[32], *p = h;
  int n = 32;
  void *arguments[] = {&p, &n};
  OK(cudaLaunchKernel((void *)scale, 1, 32, arguments, 0, 0));  // expect: host-ptr-to-device
}

void driver_twice() {
  CUdeviceptr p;
  if (cuMemAlloc(&p, 64)) abort();
  if (cuMemFree(p)) abort();
  if (cuMemsetD8(p, 0, 64)) abort();  // expect: use-after-free
}

void streams_made_on_one_device(int count, float **x) {
  cudaStream_t s[16];
  OK(cudaSetDevice(0));
  for (int d = 0; d < count; d++) OK(cudaStreamCreate(&s[d]));
  for (int d = 0; d < count; d++) {
    OK(cudaSetDevice(d));
    scale<<<1, 32, 0, s[d]>>>(x[d], 32);  // expect: wrong-device-handle
    LAUNCHED();
  }
  for (int d = 0; d < count; d++) OK(cudaStreamDestroy(s[d]));
}

void overwritten_status(float **a, float **b) {
  cudaError_t status = cudaMalloc(a, 4);  // expect: unchecked-call
  status = cudaMalloc(b, 4);
  OK(status);
}

void prefetch_after_free() {
  float *p;
  OK(cudaMallocManaged(&p, 64));
  OK(cudaFree(p));
  OK(cudaMemPrefetchAsync(p, 64, cudaMemLocation{cudaMemLocationTypeDevice, 0}, 0));  // expect: use-after-free
}

void filled_with(float *d, int n, float value) { OK(cudaMemset(d, value, n * sizeof *d)); }  // expect: memset-value
