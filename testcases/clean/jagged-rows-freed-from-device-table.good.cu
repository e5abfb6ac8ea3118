// Legal: row pointers live only in a device table and are fetched back to be freed
// lint-only
#include <stdio.h>
#include <stdlib.h>
#define ROW(call)                                                                     \
    do {                                                                              \
        cudaError_t e_ = (call);                                                      \
        if (e_ != cudaSuccess) {                                                      \
            fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, cudaGetErrorName(e_)); \
            exit(2);                                                                  \
        }                                                                             \
    } while (0)
#define ROWS 4

__global__ void mark(int **rows) { rows[threadIdx.x][threadIdx.x] = 1; }

static int **jagged_new(void) {
    int **table;
    ROW(cudaMalloc(&table, ROWS * sizeof(int *)));
    for (int r = 0; r < ROWS; r++) {
        int *row;
        ROW(cudaMalloc(&row, (r + 1) * sizeof(int)));
        ROW(cudaMemcpy(&table[r], &row, sizeof row, cudaMemcpyHostToDevice));
    }
    return table;
}

int main(void) {
    int **table = jagged_new(), *rows[ROWS];
    mark<<<1, ROWS>>>(table);
    ROW(cudaGetLastError());
    ROW(cudaMemcpy(rows, table, sizeof rows, cudaMemcpyDeviceToHost));
    for (int r = 0; r < ROWS; r++) ROW(cudaFree(rows[r]));
    ROW(cudaFree(table));
    return 0;
}
