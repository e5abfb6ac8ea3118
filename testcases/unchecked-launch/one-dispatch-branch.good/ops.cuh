// Corrected form of: one branch of a dispatcher returns success without asking for the launch error
#pragma once
#include <cuda_runtime.h>
enum Activation { RELU, SQUARE };
cudaError_t activate(Activation kind, float *x, int n);
