// Bugs that pass through the C++ library's containers and smart pointers.
// lint-only
#include <algorithm>
#include <array>
#include <functional>
#include <map>
#include <memory>
#include <numeric>
#include <optional>
#include <string>
#include <tuple>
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

struct Free { void operator()(void *p) const { OK(cudaFree(p)); } };
template <class T> using Owned = std::unique_ptr<T, Free>;
template <class T> Owned<T> make_owned(size_t n) { T *p; OK(cudaMalloc(&p, n * sizeof(T))); return Owned<T>(p); }
float read_owned(int n) { auto p = make_owned<float>(n); return *p; }  // expect: host-deref-device-ptr

void pointer_outlives_owner(int n) {
  float *raw = make_owned<float>(n).get();
  OK(cudaMemset(raw, 0, n));  // expect: use-after-free
}

void default_deleter(int n) {
  float *p;
  OK(cudaMalloc(&p, n * sizeof *p));
  std::unique_ptr<float[]> owner(p);
}  // expect: mismatched-free

void function_as_deleter(int n) {
  float *p;
  OK(cudaMallocHost(&p, n * sizeof *p));
  std::shared_ptr<float> owner(p, [](float *q) { OK(cudaFree(q)); });  // expect: mismatched-free
}

void released_and_dropped(int n) {
  float *p;
  OK(cudaMalloc(&p, n * sizeof *p));  // expect: leak
  Owned<float> owner(p);
  owner.release();
}

struct Plain {
  float *p;
  explicit Plain(int n) { OK(cudaMalloc(&p, n * sizeof *p)); }
  ~Plain() { OK(cudaFree(p)); }  // expect: double-free
};
void vector_grows(int n) { std::vector<Plain> all; all.emplace_back(n); all.emplace_back(n); }

struct Named {
  std::string name;
  std::map<int, int> index;
  float *data;
  Named(const char *label) : name(label) { OK(cudaMalloc(&data, 64)); index[1] = 2; }
  ~Named() { OK(cudaFree(data)); }
  float first() { name += "x"; return data[0]; }  // expect: host-deref-device-ptr
};
float beside_library_members() { Named named("a"); return named.first(); }

void reserved_is_not_resized(const float *d, int n) {
  std::vector<float> host(n);
  OK(cudaMemcpy(host.data(), d, 2 * n * sizeof(float), cudaMemcpyDeviceToHost));  // expect: copy-out-of-bounds
}

void size_as_bytes(float *d, const std::vector<float> &v) {
  OK(cudaMemcpy(d, v.data(), v.size(), cudaMemcpyHostToDevice));  // expect: suspicious-size
}

void vector_object_as_data(float *d) {
  std::vector<float> v(100);
  OK(cudaMemcpy(d, &v, 100 * sizeof(float), cudaMemcpyHostToDevice));  // expect: copy-out-of-bounds
}

void parameter_vector(std::vector<float> &v) {
  scale<<<1, 32>>>(&v[0], v.size());  // expect: host-ptr-to-device
  LAUNCHED();
}

void array_to_kernel() {
  std::array<float, 32> a{};
  scale<<<1, 32>>>(a.data(), a.size());  // expect: host-ptr-to-device
  LAUNCHED();
}

float summed_on_host(int n) {
  auto p = make_owned<float>(n);
  return std::accumulate(p.get(), p.get() + n, 0.0f);  // expect: host-deref-device-ptr
}

void copied_on_host(const std::vector<float> &v) {
  auto p = make_owned<float>(v.size());
  std::copy(v.begin(), v.end(), p.get());  // expect: host-deref-device-ptr
}

void assigned_on_host(std::vector<float> &v, int n) {
  auto p = make_owned<float>(n);
  v.assign(p.get(), p.get() + n);  // expect: host-deref-device-ptr
}

void list_freed_twice() {
  std::vector<float *> all(2);
  for (auto &p : all) OK(cudaMalloc(&p, 64));
  for (auto p : all) OK(cudaFree(p));
  OK(cudaFree(all[0]));  // expect: double-free
}

void list_cleared(int n) {
  std::vector<cudaStream_t> streams(n);
  for (int i = 0; i < n; i++) OK(cudaStreamCreate(&streams[i]));  // expect: leak
}

void list_of_streams_never_created() {
  std::vector<cudaEvent_t> events(2);
  OK(cudaEventRecord(events[0]));  // expect: destroyed-handle
}

void through_function() {
  float *p;
  OK(cudaMalloc(&p, 64));
  std::function<void()> cleanup = [p] { OK(cudaFree(p)); };
  cleanup();
  OK(cudaFree(p));  // expect: double-free
}

struct Stage { virtual ~Stage() {} virtual void run(float *x) = 0; };
struct OnHost : Stage { void run(float *x) override { x[0] = 1; } };  // expect: host-deref-device-ptr
void through_virtual() {
  std::unique_ptr<Stage> stage = std::make_unique<OnHost>();
  auto p = make_owned<float>(4);
  stage->run(p.get());
}

struct Base { ~Base() {} };
struct Holder : Base {
  float *p;
  Holder() { OK(cudaMalloc(&p, 64)); }  // expect: leak
  ~Holder() { OK(cudaFree(p)); }
};
void destructor_is_not_virtual() { Base *b = new Holder; delete b; }

template <class T> struct Buffer {
  T *p = nullptr;
  explicit Buffer(size_t n) { OK(cudaMallocHost(&p, n * sizeof(T))); }
  ~Buffer() { OK(cudaFree(p)); }  // expect: mismatched-free
};
void template_in_shared() { auto b = std::make_shared<Buffer<int>>(4); auto c = b; }

void string_to_memset() {
  std::string s(64, ' ');
  OK(cudaMemset(s.data(), 0, 64));  // expect: copy-direction
}
