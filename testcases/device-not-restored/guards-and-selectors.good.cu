// Guards of several forms, and functions that are there to select a device.
// lint-only
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <vector>
#include <cuda_runtime.h>
#define CHECK(call) do { cudaError_t e_ = (call); if (e_ != cudaSuccess) { fprintf(stderr, "%s\n", cudaGetErrorString(e_)); exit(2); } } while (0)
#define LAST CHECK(cudaGetLastError())
__global__ void k(float *x) { x[threadIdx.x] = 0; }
struct Guard { int old = -1; explicit Guard(int d) { int c; CHECK(cudaGetDevice(&c)); if (c != d) { old = c; CHECK(cudaSetDevice(d)); } } ~Guard() { if (old >= 0) (void)cudaSetDevice(old); } };
struct A { int dev; float *p;
 void a() { Guard g(dev); CHECK(cudaMemset(p, 0, 4)); }
 void b() { Guard g(dev); k<<<1, 1>>>(p); LAST; }
 void b2() { int o; CHECK(cudaGetDevice(&o)); CHECK(cudaSetDevice(dev)); k<<<1, 1>>>(p); LAST; CHECK(cudaSetDevice(o)); }
 void make_current() { CHECK(cudaSetDevice(dev)); CHECK(cudaFree(0)); }
 int enter() { int o; CHECK(cudaGetDevice(&o)); CHECK(cudaSetDevice(dev)); CHECK(cudaMemset(p, 0, 4)); return o; } };
struct B { int dev, home; float *p, *q;
 void a() { int o; CHECK(cudaGetDevice(&o)); CHECK(cudaSetDevice(dev)); CHECK(cudaMemset(p, 0, 4)); CHECK(cudaSetDevice(o)); }
 void back(int callers) { CHECK(cudaSetDevice(dev)); CHECK(cudaMemset(p, 0, 4)); CHECK(cudaSetDevice(callers)); } };
struct C { int dev; float *p; cudaStream_t s;
 C(int d) : dev(d) { CHECK(cudaSetDevice(d)); CHECK(cudaMalloc(&p, 4)); }
 void a() { Guard g(dev); CHECK(cudaMemset(p, 0, 4)); }
 void b() { int o; CHECK(cudaGetDevice(&o)); CHECK(cudaSetDevice(dev)); k<<<1, 1>>>(p); LAST; CHECK(cudaSetDevice(o)); } };
struct Job { int dev; float *p; };
void peek(Job *j) { int o; CHECK(cudaGetDevice(&o)); CHECK(cudaSetDevice(j->dev)); CHECK(cudaMemset(j->p, 0, 4)); CHECK(cudaSetDevice(o)); }
void peek2(Job *j) { int o; CHECK(cudaGetDevice(&o)); CHECK(cudaSetDevice(j->dev)); CHECK(cudaMemset(j->p, 1, 4)); CHECK(cudaSetDevice(o)); }
static void *worker(void *v) { Job *j = (Job *)v; CHECK(cudaSetDevice(j->dev)); k<<<1, 1>>>(j->p); LAST; return nullptr; }
#include <pthread.h>
void start(Job *j, pthread_t *t) { pthread_create(t, nullptr, worker, j); }
void select_gpu(int d, cudaStream_t *s) { CHECK(cudaSetDevice(d)); CHECK(cudaStreamCreate(s)); }
int current_device();
void helper_restore(Job *j) { int o = current_device(); CHECK(cudaSetDevice(j->dev)); CHECK(cudaMemset(j->p, 0, 4)); CHECK(cudaSetDevice(o)); }
