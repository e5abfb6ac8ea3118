// Ways to leave out the stream that a caller gave.
// lint-only
#include <cstdlib>
#include <mutex>
#define OK(call) do { if ((call) != cudaSuccess) abort(); } while (0)
#define LAUNCHED() OK(cudaGetLastError())

__global__ void fill(float *x) { x[threadIdx.x] = 1; }
struct View { float *x; };
__global__ void fill_view(View view) { view.x[threadIdx.x] = 1; }

void ignores_its_stream(float *x, cudaStream_t stream) {
    fill<<<1, 32>>>(x); // expect: wrong-stream
    LAUNCHED();
}

void clears_without_it(float *x, cudaStream_t stream) {
    OK(cudaMemset(x, 0, 128)); // expect: wrong-stream
    fill<<<1, 32, 0, stream>>>(x);
    LAUNCHED();
}

void downloads_without_it(float *x, float *host, cudaStream_t stream) {
    fill<<<1, 32, 0, stream>>>(x);
    LAUNCHED();
    OK(cudaMemcpy(host, x, 128, cudaMemcpyDeviceToHost)); // expect: wrong-stream
}

struct Plan { cudaStream_t stream; float *x; };
void in_a_struct(Plan *plan) {
    fill_view<<<1, 32>>>(View{plan->x}); // expect: wrong-stream
    fill<<<1, 32, 0, plan->stream>>>(plan->x);
    LAUNCHED();
}
