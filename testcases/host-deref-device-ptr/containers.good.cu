// Correct uses of the C++ library's containers and smart pointers.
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
#include <stdexcept>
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
using Owned = std::unique_ptr<float, Free>;
Owned make_owned(size_t n) { float *p; OK(cudaMalloc(&p, n * sizeof *p)); return Owned(p); }

class Buffer {
  float *p = nullptr;
  size_t n = 0;
 public:
  Buffer() = default;
  explicit Buffer(size_t n) : n(n) { if (n) OK(cudaMalloc(&p, n * sizeof *p)); }
  Buffer(Buffer &&o) noexcept : p(std::exchange(o.p, nullptr)), n(o.n) {}
  Buffer &operator=(Buffer &&o) noexcept { std::swap(p, o.p); std::swap(n, o.n); return *this; }
  ~Buffer() { if (p) OK(cudaFree(p)); }
  float *get() { return p; }
  void grow(size_t m) { if (m > n) *this = Buffer(m); }
  void clear() { OK(cudaMemset(p, 0, n * sizeof *p)); }
};

void in_vectors(int n) {
  std::vector<Buffer> all;
  for (int i = 0; i < n; i++) all.emplace_back(64);
  all.push_back(Buffer(8));
  for (auto &b : all) b.clear();
  all.erase(all.begin());
  all.pop_back();
  std::vector<Buffer> three(3);
  for (auto &b : three) b.grow(16);
  three.resize(5);
  three[4].grow(2);
  three.resize(1);
  all = std::move(three);
}

void in_maps() {
  std::map<std::string, Owned> owned;
  owned["a"] = make_owned(4);
  owned.emplace("b", make_owned(4));
  std::map<int, float *> raw;
  for (int i = 0; i < 3; i++) OK(cudaMalloc(&raw[i], 64));
  float *extra;
  OK(cudaMalloc(&extra, 64));
  raw.insert({7, extra});
  for (auto &[key, p] : raw) OK(cudaFree(p));
}

void freed_through_lists() {
  float *a, *b;
  OK(cudaMalloc(&a, 64));
  OK(cudaMalloc(&b, 64));
  for (float *p : {a, b}) OK(cudaFree(p));
  OK(cudaMalloc(&a, 64));
  OK(cudaMalloc(&b, 64));
  std::vector<void *> all{a, b};
  std::for_each(all.begin(), all.end(), [](void *p) { OK(cudaFree(p)); });
}

void shared_copies(std::map<int, std::shared_ptr<Buffer>> &cache) {
  float *raw;
  {
    auto first = std::make_shared<Buffer>(4);
    cache.insert({1, first});
    raw = first->get();
  }
  OK(cudaMemset(raw, 0, 16));
  std::shared_ptr<Buffer> kept;
  { auto local = std::make_shared<Buffer>(4); kept = local; raw = local->get(); }
  OK(cudaMemset(raw, 0, 16));
  std::weak_ptr<Buffer> weak = kept;
  kept.reset();
}

template <class F> struct Defer { F f; ~Defer() { f(); } };
template <class F> Defer<F> defer(F f) { return {f}; }
int scope_guard(int n) {
  float *p;
  OK(cudaMalloc(&p, 64));
  auto guard = defer([&] { OK(cudaFree(p)); });
  if (n < 0) return 1;
  OK(cudaMemset(p, 0, 64));
  return 0;
}

std::tuple<float *, float *> two() { float *a, *b; OK(cudaMalloc(&a, 8)); OK(cudaMalloc(&b, 8)); return {a, b}; }
void tied() {
  float *a, *b;
  std::tie(a, b) = two();
  OK(cudaMemcpy(a, b, 8, cudaMemcpyDeviceToDevice));
  OK(cudaFree(a));
  OK(cudaFree(b));
}

void filled_later(const float *d, FILE *in) {
  std::vector<float> v;
  for (float x; fscanf(in, "%f", &x) == 1;) v.push_back(x);
  Buffer b(v.size());
  OK(cudaMemcpy(b.get(), v.data(), v.size() * sizeof(float), cudaMemcpyHostToDevice));
  std::vector<float> w;
  std::copy(v.begin(), v.end(), std::back_inserter(w));
  w.insert(w.end(), 4, 0.0f);
  OK(cudaMemcpy(w.data(), d, 16, cudaMemcpyDeviceToHost));
  std::vector<float> u;
  std::fill_n(std::back_inserter(u), 4, 1.0f);
  OK(cudaMemcpy(u.data(), d, 16, cudaMemcpyDeviceToHost));
}

template <class T> struct Pinned {
  using value_type = T;
  T *allocate(size_t n) { T *p; OK(cudaMallocManaged(&p, n * sizeof(T))); return p; }
  void deallocate(T *p, size_t) { OK(cudaFree(p)); }
};
void own_allocator() {
  std::vector<float, Pinned<float>> v(32);
  scale<<<1, 32>>>(v.data(), 32);
  LAUNCHED();
  OK(cudaDeviceSynchronize());
}

void thrown(cudaError_t status) { if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status)); }
int caught(int n) {
  float *a = nullptr, *b = nullptr;
  try {
    thrown(cudaMalloc(&a, n));
    thrown(cudaMalloc(&b, n));
    thrown(cudaMemcpy(a, b, n, cudaMemcpyDeviceToDevice));
  } catch (const std::exception &e) {
    fputs(e.what(), stderr);
  }
  OK(cudaFree(a));
  OK(cudaFree(b));
  return 0;
}

void optional_buffer(bool wanted) {
  std::optional<Buffer> b;
  if (wanted) b.emplace(16);
  if (b) b->clear();
  std::optional<float *> raw;
  if (wanted) { float *p; OK(cudaMalloc(&p, 4)); raw = p; }
  if (raw) OK(cudaFree(*raw));
}

struct Counted {
  float *p;
  int *owners;
  Counted() : owners(new int(1)) { OK(cudaMalloc(&p, 4)); }
  Counted(const Counted &o) : p(o.p), owners(o.owners) { ++*owners; }
  ~Counted() { if (--*owners == 0) { OK(cudaFree(p)); delete owners; } }
};
void by_value(Counted c) { OK(cudaMemset(c.p, 0, 4)); }
void counted() { Counted a; by_value(a); std::vector<Counted> v(2, a); by_value(a); }
