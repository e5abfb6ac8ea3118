// Adds a drift to a velocity field on the GPU, then looks at every cell.
#include "../../kernels/check.cuh"
#include "../../kernels/shift.cuh"

int main() {
    const int cells = 50 * 61, block = 128;
    const size_t bytes = cells * sizeof(double);
    double *h_velocity, *d_velocity;
    CHECK(cudaMallocHost(&h_velocity, bytes));
    CHECK(cudaMalloc(&d_velocity, bytes));
    for (int i = 0; i < cells; i++)
        h_velocity[i] = 0.25 * i;
    CHECK(cudaMemcpy(d_velocity, h_velocity, bytes, cudaMemcpyHostToDevice));

    shift<<<(cells + block - 1) / block, block>>>(d_velocity, cells, 2.5);
    CHECK(cudaGetLastError());
    CHECK(cudaMemcpy(h_velocity, d_velocity, bytes, cudaMemcpyDeviceToHost));

    int wrong = 0;
    for (int i = 0; i < cells; i++)
        wrong += h_velocity[i] != 0.25 * i + 2.5;

    CHECK(cudaFree(d_velocity));
    CHECK(cudaFreeHost(h_velocity));
    std::printf("%d wrong cells\n", wrong);
    return wrong == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
