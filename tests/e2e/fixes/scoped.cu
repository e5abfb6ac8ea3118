// Wrappers that need a variable, an object or a namespace.
#include "check.h"

void storing() {
    cudaDeviceSynchronize();
    cudaError_t status;
    STORING(cudaSetDevice(0));
    cudaDeviceSynchronize();
}

void with_a_lambda(bool wanted) {
    if (wanted) {
        auto require = [](cudaError_t error) { if (error) exit(1); };
        require(cudaSetDevice(0));
    }
    cudaDeviceSynchronize();
}

struct Worker {
    void stop();
    void start() {
        IN_CLASS(cudaSetDevice(0));
    }
};

namespace inner {
void demand(cudaError_t error) { if (error) exit(1); }
void select() {
    demand(cudaSetDevice(0));
}
}

void outside_their_scopes() {
    cudaDeviceSynchronize();
}
