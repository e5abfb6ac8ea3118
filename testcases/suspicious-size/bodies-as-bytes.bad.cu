// Bug: the number of bodies is given where bytes are meant (after https://github.com/bokesyo/CSC4005_2022Fall_Demo/issues/31)
// lint-only
#include <stdio.h>
#include <stdlib.h>
#define HANDLE(call)                                                                  \
    do {                                                                              \
        cudaError_t e_ = (call);                                                      \
        if (e_ != cudaSuccess) {                                                      \
            fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, cudaGetErrorName(e_)); \
            exit(2);                                                                  \
        }                                                                             \
    } while (0)

int bodies;

__global__ void drift(double *x, int n) {
    int i = blockDim.x * blockIdx.x + threadIdx.x;
    if (i < n) x[i] += 0.01;
}

void simulate() {
    double *x = new double[bodies]();
    double *x_dev;
    HANDLE(cudaMalloc(&x_dev, bodies * sizeof(double)));
    HANDLE(cudaMemcpy(x_dev, x, bodies * sizeof(double), cudaMemcpyHostToDevice));
    drift<<<(bodies + 511) / 512, 512>>>(x_dev, bodies);
    HANDLE(cudaGetLastError());
    HANDLE(cudaMemcpy(x, x_dev, bodies, cudaMemcpyDeviceToHost));  // expect: suspicious-size
    printf("%f\n", x[bodies - 1]);
    HANDLE(cudaFree(x_dev));
    delete[] x;
}

int main(int argc, char *argv[]) {
    bodies = argc > 1 ? atoi(argv[1]) : 200;
    simulate();
}
