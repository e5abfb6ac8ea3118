// Bug: cudaMemset gets the address of the pointer variable (after https://github.com/dptech-corp/Uni-Dock/pull/178)
// lint-only
#include <stdio.h>
#include <stdlib.h>
#define DOCK(call)                                                                    \
    do {                                                                              \
        cudaError_t e_ = (call);                                                      \
        if (e_ != cudaSuccess) {                                                      \
            fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, cudaGetErrorName(e_)); \
            exit(2);                                                                  \
        }                                                                             \
    } while (0)

struct Grid { float energy[16][16]; int atoms; };

static int dock_batch(int ligands) {
    Grid *grids;
    const size_t bytes = ligands * sizeof(Grid);
    DOCK(cudaMalloc(&grids, bytes));
    DOCK(cudaMemset(&grids, 0, bytes));  // expect: copy-direction  // allow: copy-out-of-bounds, suspicious-size
    int atoms = -1;
    DOCK(cudaMemcpy(&atoms, &grids[ligands - 1].atoms, sizeof atoms, cudaMemcpyDeviceToHost));
    DOCK(cudaFree(grids));
    return atoms;
}

int main(int argc, char **argv) {
    int ligands = argc > 1 ? atoi(argv[1]) : 12;
    return ligands > 0 ? dock_batch(ligands) : 1;
}
