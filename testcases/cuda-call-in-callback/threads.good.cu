// Correct uses of threads, callbacks and captures.
// lint-only
#include <atomic>
#include <condition_variable>
#include <functional>
#include <future>
#include <mutex>
#include <omp.h>
#include <pthread.h>
#include <queue>
#include <semaphore.h>
#include <thread>
#include <unistd.h>
#include <vector>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#define OK(call) do { if ((call) != cudaSuccess) abort(); } while (0)
#define LAUNCHED() OK(cudaGetLastError())

__global__ void scale(float *x, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) x[i] = 2;
}

void select(int gpu) { OK(cudaSetDevice(gpu)); }

void one_thread_per_device(int count) {
  std::vector<float *> x(count);
  std::vector<std::thread> threads;
  for (int d = 0; d < count; d++)
    threads.emplace_back([&, d] { select(d); OK(cudaMalloc(&x[d], 128)); scale<<<1, 32>>>(x[d], 32); LAUNCHED(); });
  for (auto &t : threads) t.join();
  for (float *p : x) OK(cudaFree(p));
}

void openmp_per_device(int count) {
#pragma omp parallel num_threads(count)
  {
    select(omp_get_thread_num());
    float *x;
    OK(cudaMalloc(&x, 128));
#pragma omp barrier
    OK(cudaFree(x));
  }
}

void openmp_loop(int count, float **x) {
#pragma omp parallel for
  for (int d = 0; d < count; d++) { select(d); scale<<<1, 32>>>(x[d], 32); LAUNCHED(); }
}

void handed_over() {
  std::mutex m;
  std::condition_variable cv;
  float *shared = nullptr;
  std::thread consumer([&] {
    select(1);
    std::unique_lock<std::mutex> lock(m);
    cv.wait(lock, [&] { return shared != nullptr; });
    OK(cudaMemset(shared, 0, 4));
    OK(cudaFree(shared));
  });
  select(1);
  float *made;
  OK(cudaMalloc(&made, 4));
  { std::lock_guard<std::mutex> hold(m); shared = made; }
  cv.notify_one();
  consumer.join();
}

void set_flag(void *flag) { static_cast<std::atomic<bool> *>(flag)->store(true); }
void waits_for_callback(const float *d, cudaStream_t s) {
  float *h;
  std::atomic<bool> done{false};
  OK(cudaMallocHost(&h, 4));
  OK(cudaMemcpyAsync(h, d, 4, cudaMemcpyDeviceToHost, s));
  OK(cudaLaunchHostFunc(s, set_flag, &done));
  while (!done) {}
  printf("%f", *h);
  OK(cudaFreeHost(h));
}

void fulfil(void *promise) { static_cast<std::promise<void> *>(promise)->set_value(); }
void waits_for_promise(const float *d, cudaStream_t s) {
  float *h;
  std::promise<void> done;
  OK(cudaMallocHost(&h, 4));
  OK(cudaMemcpyAsync(h, d, 4, cudaMemcpyDeviceToHost, s));
  OK(cudaLaunchHostFunc(s, fulfil, &done));
  done.get_future().get();
  printf("%f", *h);
  OK(cudaFreeHost(h));
}

void set_plain_flag(void *flag) { *static_cast<volatile int *>(flag) = 1; }
void polls_callback(const float *d, cudaStream_t s) {
  float *h;
  volatile int done = 0;
  OK(cudaMallocHost(&h, 4));
  OK(cudaMemcpyAsync(h, d, 4, cudaMemcpyDeviceToHost, s));
  OK(cudaLaunchHostFunc(s, set_plain_flag, (void *)&done));
  while (!done) usleep(10);
  printf("%f", *h);
  OK(cudaFreeHost(h));
}

void consume(void *h) { printf("%f %s", *(float *)h, cudaGetErrorString(cudaSuccess)); }
void callback_reads_result(const float *d, cudaStream_t s) {
  float *h;
  OK(cudaMallocHost(&h, 4));
  OK(cudaMemcpyAsync(h, d, 4, cudaMemcpyDeviceToHost, s));
  OK(cudaLaunchHostFunc(s, consume, h));
  OK(cudaStreamSynchronize(s));
  OK(cudaFreeHost(h));
}

void detach_cleanup(void *d) { std::thread([d] { select(0); OK(cudaFree(d)); }).detach(); }
void callback_detaches(cudaStream_t s) {
  float *d;
  OK(cudaMalloc(&d, 4));
  OK(cudaLaunchHostFunc(s, detach_cleanup, d));
}

void release_staging(void *h) { free(h); }
void callback_frees_later(float *d, cudaStream_t s, cudaGraph_t *graph) {
  float *h = (float *)calloc(1, 4);
  OK(cudaLaunchHostFunc(s, release_staging, h));
  OK(cudaStreamBeginCapture(s, cudaStreamCaptureModeGlobal));
  cudaStreamCaptureMode mode = cudaStreamCaptureModeRelaxed;
  OK(cudaThreadExchangeStreamCaptureMode(&mode));
  OK(cudaMalloc(&d, 4));
  OK(cudaThreadExchangeStreamCaptureMode(&mode));
  OK(cudaStreamEndCapture(s, graph));
  OK(cudaFree(d));
}

void sync_unless_capturing(cudaStream_t s) {
  cudaStreamCaptureStatus status;
  OK(cudaStreamIsCapturing(s, &status));
  if (status == cudaStreamCaptureStatusNone) OK(cudaStreamSynchronize(s));
}
void captured_with_care(cudaStream_t s, cudaGraph_t *graph) {
  OK(cudaStreamBeginCapture(s, cudaStreamCaptureModeGlobal));
  sync_unless_capturing(s);
  OK(cudaStreamEndCapture(s, graph));
}

void polled_event(const float *d, cudaStream_t s, cudaEvent_t e) {
  float *h;
  OK(cudaMallocHost(&h, 4));
  OK(cudaMemcpyAsync(h, d, 4, cudaMemcpyDeviceToHost, s));
  OK(cudaEventRecord(e, s));
  for (;;) {
    cudaError_t status = cudaEventQuery(e);
    if (status == cudaSuccess) break;
    if (status != cudaErrorNotReady) abort();
  }
  printf("%f", *h);
  OK(cudaFreeHost(h));
}

struct DeviceGuard {
  int before;
  explicit DeviceGuard(int gpu) { OK(cudaGetDevice(&before)); if (gpu != before) select(gpu); }
  ~DeviceGuard() { select(before); }
};
void guarded() {
  float *a, *b;
  select(0);
  { DeviceGuard on(1); OK(cudaMalloc(&b, 4)); }
  OK(cudaMalloc(&a, 4));
  scale<<<1, 1>>>(a, 1);
  { DeviceGuard on(1); scale<<<1, 1>>>(b, 1); }
  LAUNCHED();
  OK(cudaFree(a));
  OK(cudaFree(b));
}

__global__ void wait_for_host(volatile int *go) { while (!*go) {} }
void gate() {
  int *go;
  OK(cudaMallocHost(&go, sizeof *go));
  *go = 0;
  wait_for_host<<<1, 1>>>(go);
  LAUNCHED();
  *go = 1;
  OK(cudaFreeHost(go));
}

void pageable_when_possible(float *h) {
  cudaDeviceProp properties;
  float local[32];
  OK(cudaGetDeviceProperties(&properties, 0));
  if (!properties.pageableMemoryAccess) return;
  scale<<<1, 32>>>(local, 32);
  LAUNCHED();
  OK(cudaDeviceSynchronize());
}

void helper_process(char **arguments) {
  OK(cudaFree(0));
  if (fork() == 0) execvp(arguments[0], arguments);
  OK(cudaDeviceSynchronize());
}

void graph_allocates_again(cudaGraphExec_t graph, float *fixed_address) {
  OK(cudaGraphLaunch(graph, 0));
  OK(cudaFree(fixed_address));
  OK(cudaGraphLaunch(graph, 0));
  OK(cudaFree(fixed_address));
}
