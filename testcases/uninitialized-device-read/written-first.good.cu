// Fresh memory that is written before it is read, or only copied.
// lint-only
#include <cstdlib>
#include <mutex>
#define OK(call) do { if ((call) != cudaSuccess) abort(); } while (0)
#define LAUNCHED() OK(cudaGetLastError())

__global__ void add(float *out, const float *in) { out[threadIdx.x] = in[threadIdx.x] + 1; }
__global__ void copy(float *out, const float *in) { out[threadIdx.x] = in[threadIdx.x]; }
__global__ void blend(float *out, bool keeps) { if (keeps) out[threadIdx.x] += 1; else out[threadIdx.x] = 1; }
__global__ void staged(float *out, const float *in) { out[threadIdx.x] = 1; __syncthreads(); out[threadIdx.x + 32] = in[0] + 1; }
__constant__ float *target;
__global__ void through_symbol() { target[threadIdx.x] = 1; }

static float *fresh() { float *x; OK(cudaMalloc(&x, 256)); return x; }

void only_copied(float *out) { float *x = fresh(); copy<<<1, 32>>>(out, x); LAUNCHED(); OK(cudaFree(x)); }
void by_a_flag() { float *x = fresh(); blend<<<1, 32>>>(x, false); LAUNCHED(); OK(cudaFree(x)); }
void under_two_names() { float *x = fresh(); staged<<<1, 32>>>(x, x); LAUNCHED(); OK(cudaFree(x)); }

void by_a_symbol(float *out) {
    float *x = fresh();
    OK(cudaMemcpyToSymbol(target, &x, sizeof x));
    through_symbol<<<1, 32>>>();
    add<<<1, 32>>>(out, x);
    LAUNCHED();
    OK(cudaFree(x));
}

struct Filter {
    float *x;
    Filter() { x = fresh(); }
    ~Filter() { OK(cudaFree(x)); }
    void load(const float *host) { OK(cudaMemcpy(x, host, 256, cudaMemcpyHostToDevice)); }
    void run(float *out) { add<<<1, 32>>>(out, x); LAUNCHED(); }
};

float *captured(float *out, cudaStream_t stream, cudaGraph_t *graph) {
    float *x = fresh();
    OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    add<<<1, 32, 0, stream>>>(out, x);
    LAUNCHED();
    OK(cudaStreamEndCapture(stream, graph));
    return x;
}
