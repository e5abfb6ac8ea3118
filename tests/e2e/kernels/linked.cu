__device__ int modulus = 50021;
__device__ int scramble(int value) { return value * 373; }
