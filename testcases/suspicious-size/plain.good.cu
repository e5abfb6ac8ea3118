// Correct code in plain C style that comes close to a rule.
// lint-only
#include <cassert>
#include <cublas_v2.h>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#define OK(call) do { if ((call) != cudaSuccess) abort(); } while (0)
#define LAUNCHED() OK(cudaGetLastError())

__global__ void scale(float *x, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) x[i] = 2;
}

int cleanup_ladder(int n) {
  float *a = NULL, *b = NULL;
  cudaStream_t s = NULL;
  cudaError_t status = cudaMalloc(&a, n);
  if (status != cudaSuccess) goto done;
  if ((status = cudaMalloc(&b, n)) != cudaSuccess) goto done;
  if ((status = cudaStreamCreate(&s)) != cudaSuccess) goto done;
  status = cudaMemcpyAsync(a, b, n, cudaMemcpyDeviceToDevice, s);
done:
  if (s) cudaStreamDestroy(s);
  cudaFree(a);
  cudaFree(b);
  return status;
}

int chained(int n) {
  float *a = NULL, *b = NULL;
  cudaError_t status = cudaMalloc(&a, n);
  if (status == cudaSuccess) status = cudaMalloc(&b, n);
  if (status == cudaSuccess) status = cudaMemcpy(a, b, n, cudaMemcpyDeviceToDevice);
  cudaFree(a);
  cudaFree(b);
  return status == cudaSuccess;
}

int unwound(float **all, int n) {
  int i;
  for (i = 0; i < n; i++)
    if (cudaMalloc(&all[i], 64) != cudaSuccess) break;
  if (i == n) return 0;
  while (i--) cudaFree(all[i]);
  return -1;
}

void many_options(int a, int b, int c, int d, int e, int f) {
  float *p, *q, *r, *s, *t, *u;
  if (a) OK(cudaMalloc(&p, 4));
  if (b > 2) OK(cudaMalloc(&q, 4));
  if (c == 3) OK(cudaMallocHost(&r, 4)); else r = (float *)malloc(4);
  if (d & 4) OK(cudaMalloc(&s, 4));
  if (e || f) OK(cudaMalloc(&t, 4));
  if (a && f) OK(cudaMalloc(&u, 4));
  if (b > 2) OK(cudaMemcpy(q, r, 4, cudaMemcpyHostToDevice));
  if (a) OK(cudaFree(p));
  if (b > 2) OK(cudaFree(q));
  if (c == 3) OK(cudaFreeHost(r)); else free(r);
  if (d & 4) OK(cudaFree(s));
  if (e || f) OK(cudaFree(t));
  if (a && f) OK(cudaFree(u));
}

void grown(const int *sizes, int n) {
  float *d = NULL;
  int capacity = 0;
  for (int i = 0; i < n; i++) {
    if (sizes[i] > capacity) {
      OK(cudaFree(d));
      capacity = sizes[i];
      OK(cudaMalloc(&d, capacity * sizeof *d));
    }
    OK(cudaMemset(d, 0, sizes[i] * sizeof *d));
  }
  OK(cudaFree(d));
}

void first_and_last_iteration(int n) {
  float *d;
  for (int i = 0; i < n; i++) {
    if (i == 0) OK(cudaMalloc(&d, 64));
    OK(cudaMemset(d, 0, 64));
    if (i == n - 1) OK(cudaFree(d));
  }
}

void tail_handled(float *x, int n) {
  scale<<<n / 256, 256>>>(x, n);
  if (n % 256) scale<<<1, n % 256>>>(x + n / 256 * 256, n % 256);
  int blocks = n / 128;
  if (blocks * 128 < n) blocks++;
  scale<<<blocks, 128>>>(x, n);
  scale<<<n / 64 + (n % 64 != 0), 64>>>(x, n);
  int padded = (n + 31) & ~31;
  scale<<<padded / 32, 32>>>(x, n);
  scale<<<(int)ceil(n / 512.0), 512>>>(x, n);
  LAUNCHED();
}

void power_of_two(float *x, int log_n) {
  int n = 1 << log_n;
  if (n < 256) return;
  scale<<<n / 256, 256>>>(x, n);
  LAUNCHED();
}

void double_buffered(const float *d, int n, FILE *out) {
  float *h[2];
  cudaStream_t s[2];
  for (int i = 0; i < 2; i++) { OK(cudaMallocHost(&h[i], 256)); OK(cudaStreamCreate(&s[i])); }
  for (int i = 0; i <= n; i++) {
    if (i < n) OK(cudaMemcpyAsync(h[i % 2], d + 64 * i, 256, cudaMemcpyDeviceToHost, s[i % 2]));
    if (i > 0) { OK(cudaStreamSynchronize(s[(i - 1) % 2])); fwrite(h[(i - 1) % 2], 1, 256, out); }
  }
  for (int i = 0; i < 2; i++) { OK(cudaFreeHost(h[i])); OK(cudaStreamDestroy(s[i])); }
}

void many_streams(int n, const float *d) {
  cudaStream_t *s = (cudaStream_t *)malloc(n * sizeof *s);
  float *h;
  OK(cudaMallocHost(&h, n * 256));
  for (int i = 0; i < n; i++) OK(cudaStreamCreate(s + i));
  for (int i = 0; i < n; i++) OK(cudaMemcpyAsync(h + 64 * i, d, 256, cudaMemcpyDeviceToHost, s[i]));
  for (int i = n - 1; i >= 0; i--) OK(cudaStreamSynchronize(s[i]));
  printf("%f\n", h[0]);
  for (int i = 0; i < n; i++) OK(cudaStreamDestroy(s[i]));
  OK(cudaFreeHost(h));
  free(s);
}

void every_device(int count) {
  float *x[16];
  cudaStream_t s[16];
  for (int d = 0; d < count; d++) { OK(cudaSetDevice(d)); OK(cudaMalloc(&x[d], 128)); OK(cudaStreamCreate(&s[d])); }
  for (int round = 0; round < 100; round++)
    for (int d = 0; d < count; d++) { OK(cudaSetDevice(d)); scale<<<1, 32, 0, s[d]>>>(x[d], 32); LAUNCHED(); }
  for (int d = 0; d < count; d++) { OK(cudaFree(x[d])); OK(cudaStreamDestroy(s[d])); }
}

struct Node { float *data; Node *next; };
void linked(int n) {
  Node *head = NULL;
  for (int i = 0; i < n; i++) {
    Node *node = (Node *)malloc(sizeof *node);
    OK(cudaMalloc(&node->data, 64));
    node->next = head;
    head = node;
  }
  while (head) { Node *next = head->next; OK(cudaFree(head->data)); free(head); head = next; }
}

struct View { float *data; int n; };
__global__ void use_view(View *v) { v->data[threadIdx.x] = v->n; }
void deep_copy(View *host) {
  View *d;
  float *data, local[32];
  View shadow = {local, 32};
  OK(cudaMalloc(&d, sizeof *d));
  OK(cudaMalloc(&data, sizeof local));
  OK(cudaMemcpy(d, &shadow, sizeof *d, cudaMemcpyHostToDevice));
  OK(cudaMemcpy(&d->data, &data, sizeof data, cudaMemcpyHostToDevice));
  use_view<<<1, 32>>>(d);
  LAUNCHED();
  OK(cudaMemcpy(&shadow, d, sizeof *d, cudaMemcpyDeviceToHost));
  OK(cudaFree(shadow.data));
  OK(cudaFree(d));
}

void deep_copy_of_many(int n) {
  View *views = (View *)malloc(n * sizeof *views), *d;
  for (int i = 0; i < n; i++) views[i].data = (float *)malloc(128);
  OK(cudaMalloc(&d, n * sizeof *d));
  OK(cudaMemcpy(d, views, n * sizeof *d, cudaMemcpyHostToDevice));
  for (int i = 0; i < n; i++) {
    float *data;
    OK(cudaMalloc(&data, 128));
    OK(cudaMemcpy(&d[i].data, &data, sizeof data, cudaMemcpyHostToDevice));
  }
  use_view<<<1, 32>>>(d);
  LAUNCHED();
  OK(cudaMemcpy(views, d, n * sizeof *d, cudaMemcpyDeviceToHost));
  for (int i = 0; i < n; i++) OK(cudaFree(views[i].data));
  OK(cudaFree(d));
}

__device__ float *table;
void kept_in_symbol() {
  float *p;
  OK(cudaMalloc(&p, 64));
  OK(cudaMemcpyToSymbol(table, &p, sizeof p));
}

void asks_where(void *p) {
  cudaPointerAttributes where;
  OK(cudaPointerGetAttributes(&where, p));
  if (where.type == cudaMemoryTypeDevice) OK(cudaFree(p));
  else if (where.type == cudaMemoryTypeHost) OK(cudaFreeHost(p));
  else free(p);
}
void released_by_kind() {
  void *d, *h;
  OK(cudaMalloc(&d, 4));
  OK(cudaMallocHost(&h, 4));
  asks_where(d);
  asks_where(h);
  asks_where(malloc(4));
}

void probed_and_cleared(float *x) {
  float *big;
  if (cudaMalloc(&big, 1ull << 40) != cudaSuccess) { cudaGetLastError(); OK(cudaMalloc(&big, 64)); }
  scale<<<1, 1>>>(big, 1);
  LAUNCHED();
  OK(cudaFree(big));
}

void other_element_types(int n, float2 *pairs, const float *floats, int *rgba, const unsigned char *pixels) {
  OK(cudaMemcpy(pairs, floats, 2 * n * sizeof(float), cudaMemcpyHostToDevice));
  OK(cudaMemcpy(rgba, pixels, 4 * n * sizeof(unsigned char), cudaMemcpyHostToDevice));
  OK(cudaMemset(rgba, 0xff, n * 4));
  OK(cudaMemset(rgba, 0.0f, n * sizeof(int)));
}

void result_on_device(float *x) {
  cublasHandle_t blas;
  float *d, h;
  if (cublasCreate(&blas) || cublasSnrm2(blas, 4, x, 1, &h)) abort();
  OK(cudaMalloc(&d, 4));
  if (cublasSetPointerMode(blas, CUBLAS_POINTER_MODE_DEVICE) || cublasSnrm2(blas, 4, x, 1, d) || cublasDestroy(blas)) abort();
  OK(cudaFree(d));
}

float *workspace;
void allocate_elsewhere();
void global_replaced_by_unseen_code() {
  OK(cudaFree(workspace));
  allocate_elsewhere();
  OK(cudaMemset(workspace, 0, 4));
}
