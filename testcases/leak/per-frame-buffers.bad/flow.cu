#include "flow.h"
#include <stdexcept>

inline void raise_on(cudaError_t result) {
    if (result) throw std::runtime_error(cudaGetErrorName(result));
}

void SceneFlow::acquire(int pixels) {
    pixels_ = pixels;
    raise_on(cudaMalloc(&colour_, pixels * sizeof(float)));
    raise_on(cudaMalloc(&depth_, pixels * sizeof(float)));  // expect: leak
    raise_on(cudaMalloc(&motion_, pixels * sizeof(float)));
}

void SceneFlow::solve() {
    raise_on(cudaMemset(depth_, 0, pixels_ * sizeof(float)));
    raise_on(cudaMemcpy(motion_, depth_, pixels_ * sizeof(float), cudaMemcpyDeviceToDevice));
}

void SceneFlow::release() {
    raise_on(cudaFree(colour_));
    raise_on(cudaFree(motion_));
}
