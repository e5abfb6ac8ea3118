// Corrected form of: a memset still uses sizeof(float) after the field became double
// lint-only
#include <stdio.h>
#include <stdlib.h>
#define CK(call)                                                                      \
    do {                                                                              \
        cudaError_t e_ = (call);                                                      \
        if (e_ != cudaSuccess) {                                                      \
            fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, cudaGetErrorName(e_)); \
            exit(2);                                                                  \
        }                                                                             \
    } while (0)

typedef double real;

struct Field {
    int nx, ny;
    real *pressure;
};

static void field_zero(Field *f) {
    CK(cudaMemset(f->pressure, 0, f->nx * f->ny * sizeof(real)));
}

int main(int argc, char **argv) {
    Field f;
    f.nx = f.ny = argc > 1 ? atoi(argv[1]) : 96;
    CK(cudaMalloc(&f.pressure, sizeof(real) * f.nx * f.ny));
    field_zero(&f);
    real corner;
    CK(cudaMemcpy(&corner, f.pressure + f.nx * f.ny - 1, sizeof corner, cudaMemcpyDeviceToHost));
    CK(cudaFree(f.pressure));
    return corner != 0;
}
