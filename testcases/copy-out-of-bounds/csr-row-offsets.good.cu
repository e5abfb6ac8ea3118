// Corrected form of: CSR row offsets get n entries on the device but n + 1 are copied
// lint-only
#include <stdio.h>
#include <stdlib.h>
#define SP(call)                                                                      \
    do {                                                                              \
        cudaError_t e_ = (call);                                                      \
        if (e_ != cudaSuccess) {                                                      \
            fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, cudaGetErrorName(e_)); \
            exit(2);                                                                  \
        }                                                                             \
    } while (0)

typedef struct { int rows; int *row_start; } csr_t;

static csr_t to_device(const csr_t *a) {
    csr_t d = *a;
    SP(cudaMalloc((void **)&d.row_start, sizeof(int) * (a->rows + 1)));
    SP(cudaMemcpy(d.row_start, a->row_start, sizeof(int) * (a->rows + 1), cudaMemcpyHostToDevice));
    return d;
}

int main(int argc, char **argv) {
    csr_t identity;
    identity.rows = argc > 1 ? atoi(argv[1]) : 1024;
    identity.row_start = (int *)malloc(sizeof(int) * (identity.rows + 1));
    if (!identity.row_start) return 1;
    for (int r = 0; r <= identity.rows; r++) identity.row_start[r] = r;
    csr_t d = to_device(&identity);
    SP(cudaFree(d.row_start));
    free(identity.row_start);
    return 0;
}
