#include "kernels.cuh"

#include "../scenarios/runner.cuh"

#include "barriers.cuh"
#include "bounds.cuh"
#include "execution.cuh"
#include "faults.cuh"
#include "races.cuh"
#include "streams.cuh"
#include "unwritten.cuh"
