#include "scenario.cuh"

#include "runner.cuh"

#include "callbacks.cuh"
#include "memory.cuh"
#include "process.cuh"
#include "streams.cuh"

#include "facts.cuh"
#include "objects.cuh"
#include "sizes.cuh"
#include "spellings.cuh"
