// Library code whose callers know more than its functions show.
// lint-only
#include <cstdlib>
#include <cstring>

#define OK(call) do { if ((call) != cudaSuccess) std::abort(); } while (0)

__global__ void fill(float *out, int n) { if (threadIdx.x < n) out[threadIdx.x] = 0; }
__global__ void permute(float *keys, float *values) { values[threadIdx.x] = keys[threadIdx.x] = 0; }

// One handle stands for plans of several classes, whose fields lie at the same offsets.
struct Plan { int algorithm; };
struct ScanPlan : Plan { float *host_sums; };
struct SortPlan : Plan { float *device_keys; };

Plan *make_plan(int algorithm) {
    if (algorithm == 0) {
        ScanPlan *scan = new ScanPlan();
        scan->host_sums = (float *)malloc(64);
        return scan;
    }
    SortPlan *sort = new SortPlan();
    sort->algorithm = 1;
    OK(cudaMalloc(&sort->device_keys, 64));
    return sort;
}

void destroy_plan(Plan *plan) {
    if (plan->algorithm == 0)
        free(((ScanPlan *)plan)->host_sums);
    else
        OK(cudaFree(((SortPlan *)plan)->device_keys));
}

// Null is passed where the plan says that there are no values.
static void sort(const Plan *plan, float *keys, float *values) {
    if (plan->algorithm == 2)
        permute<<<1, 16>>>(keys, values);
    else
        fill<<<1, 16>>>(keys, 16);
    OK(cudaGetLastError());
}

void sort_keys(const Plan *plan, float *keys) { sort(plan, keys, nullptr); }

// A helper of the destructor is not for its users to call first.
struct Storage;
void free_storage(Storage *storage);
struct Storage {
    float *cells;
    Storage() { OK(cudaMalloc(&cells, 64)); }
    Storage(const Storage &) = delete;
    ~Storage() { free_storage(this); }
};
void free_storage(Storage *storage) { OK(cudaFree(storage->cells)); }

// pop comes after push.
class Stack {
    float *cells;
    int count = 0;

  public:
    Stack() { OK(cudaMalloc(&cells, 64 * sizeof(float))); }
    Stack(const Stack &) = delete;
    ~Stack() { OK(cudaFree(cells)); }
    void push(float value) { OK(cudaMemcpy(cells + count++, &value, sizeof value, cudaMemcpyHostToDevice)); }
    void pop(float *value) { OK(cudaMemcpy(value, cells + --count, sizeof *value, cudaMemcpyDeviceToHost)); }
};

// An enumerator that is zero tells the kind.
class Vector {
    enum Place { DEVICE, MANAGED } place;
    float *cells;

  public:
    explicit Vector(bool is_managed) : place(is_managed ? MANAGED : DEVICE) {
        OK(is_managed ? cudaMallocManaged(&cells, 64) : cudaMalloc(&cells, 64));
    }
    Vector(const Vector &) = delete;
    ~Vector() { OK(cudaFree(cells)); }
    void clear() {
        if (place == DEVICE)
            OK(cudaMemset(cells, 0, 64));
        else
            memset(cells, 0, 64);
    }
};
