// Bugs that involve threads, callbacks and captures.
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
  if (i < n) x[i] *= 2;
}

void lambda_thread(int gpu) {
  OK(cudaSetDevice(gpu));
  std::thread t([] {
    float *p;
    OK(cudaMalloc(&p, 4));  // expect: thread-without-set-device
    OK(cudaFree(p));
  });
  t.join();
}

struct Pool {
  std::queue<std::function<void()>> jobs;
  std::mutex m;
  std::condition_variable cv;
  std::vector<std::thread> workers;
  bool stop = false;
  void start(int n) { for (int i = 0; i < n; i++) workers.emplace_back(&Pool::loop, this); }
  void loop() {
    for (;;) {
      std::unique_lock<std::mutex> lock(m);
      cv.wait(lock, [this] { return stop || !jobs.empty(); });
      if (stop) return;
      OK(cudaDeviceSynchronize());  // expect: thread-without-set-device
    }
  }
};

void *posix_worker(void *data) {
  OK(cudaMemset(data, 0, 4));  // expect: thread-without-set-device
  pthread_exit(NULL);
}
void posix(float *d) { pthread_t t; pthread_create(&t, NULL, posix_worker, d); pthread_detach(t); }

struct Request { std::mutex m; std::condition_variable cv; bool asked = false, done = false; float *d; };
void serve(Request *r) {
  OK(cudaSetDevice(0));
  std::unique_lock<std::mutex> lock(r->m);
  r->cv.wait(lock, [r] { return r->asked; });
  OK(cudaFree(r->d));  // expect: cuda-call-in-callback
  r->done = true;
  r->cv.notify_all();
}
void ask(void *data) {
  Request *r = (Request *)data;
  std::unique_lock<std::mutex> lock(r->m);
  r->asked = true;
  r->cv.notify_all();
  while (!r->done) r->cv.wait(lock);
}
void through_condition(Request &r) {
  std::thread t(serve, &r);
  OK(cudaLaunchHostFunc(0, ask, &r));
  t.join();
}

std::mutex log_lock;
void log_done(void *) { std::lock_guard<std::mutex> hold(log_lock); puts("done"); }
void through_lock(cudaStream_t s) {
  std::lock_guard<std::mutex> hold(log_lock);
  OK(cudaLaunchHostFunc(s, log_done, nullptr));
  OK(cudaStreamSynchronize(s));  // expect: cuda-call-in-callback
}

void through_trampoline(cudaStream_t s, cudaEvent_t e) {
  auto *job = new std::function<void()>([e] { OK(cudaEventDestroy(e)); });  // expect: cuda-call-in-callback
  OK(cudaLaunchHostFunc(s, [](void *p) { auto *f = static_cast<std::function<void()> *>(p); (*f)(); delete f; }, job));
}

void through_future(cudaStream_t, cudaError_t, void *d) {
  std::async(std::launch::async, [d] { OK(cudaSetDevice(0)); }).get();  // expect: cuda-call-in-callback
}
void enqueue_future(float *d) { OK(cudaStreamAddCallback(0, through_future, d, 0)); }

void sync_in_capture(cudaStream_t s, float *x, cudaGraph_t *graph) {
  OK(cudaStreamBeginCapture(s, cudaStreamCaptureModeRelaxed));
  scale<<<1, 1, 0, s>>>(x, 1);
  LAUNCHED();
  OK(cudaStreamSynchronize(s));  // expect: illegal-in-capture
  OK(cudaStreamEndCapture(s, graph));
}

void event_sync_in_capture(cudaStream_t s, cudaEvent_t e, cudaGraph_t *graph) {
  OK(cudaStreamBeginCapture(s, cudaStreamCaptureModeGlobal));
  OK(cudaEventRecord(e, s));
  OK(cudaEventSynchronize(e));  // expect: illegal-in-capture
  OK(cudaStreamEndCapture(s, graph));
}

void legacy_launch_in_capture(float *x, cudaGraph_t *graph) {
  cudaStream_t s;
  OK(cudaStreamCreate(&s));
  OK(cudaStreamBeginCapture(s, cudaStreamCaptureModeGlobal));
  OK(cudaMemsetAsync(x, 0, 4));  // expect: illegal-in-capture
  OK(cudaStreamEndCapture(s, graph));
  OK(cudaStreamDestroy(s));
}

void read_before_event(const float *d, cudaStream_t other) {
  float *h;
  cudaStream_t s;
  cudaEvent_t e;
  OK(cudaMallocHost(&h, 4));
  OK(cudaStreamCreate(&s));
  OK(cudaEventCreate(&e));
  OK(cudaEventRecord(e, s));
  OK(cudaMemcpyAsync(h, d, 4, cudaMemcpyDeviceToHost, s));
  OK(cudaEventSynchronize(e));
  printf("%f", *h);  // expect: missing-sync
  OK(cudaEventDestroy(e));
  OK(cudaStreamDestroy(s));
  OK(cudaFreeHost(h));
}

void query_is_no_wait(const float *d, cudaStream_t s) {
  float *h;
  OK(cudaMallocHost(&h, 4));
  OK(cudaMemcpyAsync(h, d, 4, cudaMemcpyDeviceToHost, s));
  cudaStreamQuery(s);
  printf("%f", *h);  // expect: missing-sync
  OK(cudaFreeHost(h));
}

void stream_wait_is_no_wait(const float *d, cudaStream_t s, cudaEvent_t e) {
  float *h;
  OK(cudaMallocHost(&h, 4));
  OK(cudaMemcpyAsync(h, d, 4, cudaMemcpyDeviceToHost, s));
  OK(cudaEventRecord(e, s));
  OK(cudaStreamWaitEvent(0, e));
  printf("%f", *h);  // expect: missing-sync
  OK(cudaFreeHost(h));
}

void registered_vector_dies(float *d, cudaStream_t s) {
  std::vector<float> v(64);
  OK(cudaHostRegister(v.data(), 256, 0));  // allow: leak
  OK(cudaMemcpyAsync(d, v.data(), 256, cudaMemcpyHostToDevice, s));
}  // expect: missing-sync

void stale_peer_error(float *x) {
  cudaError_t status = cudaDeviceEnablePeerAccess(1, 0);
  if (status != cudaSuccess && status != cudaErrorPeerAccessAlreadyEnabled) abort();
  scale<<<1, 1>>>(x, 1);
  LAUNCHED();  // expect: stale-error
}

void stale_voided_error(float *x, void *h) {
  if (cudaHostRegister(h, 64, 0) != cudaSuccess) puts("not pinned");
  scale<<<1, 1>>>(x, 1);
  OK(cudaPeekAtLastError());  // expect: stale-error
}

void stale_device_probe(float *x) {
  if (cudaSetDevice(3) != cudaSuccess) OK(cudaSetDevice(0));
  scale<<<1, 1>>>(x, 1);
  LAUNCHED();  // expect: stale-error
}

void freed_but_registered(int n) {
  float *h = (float *)malloc(n);
  OK(cudaHostRegister(h, n, 0));  // expect: leak
  free(h);
}
