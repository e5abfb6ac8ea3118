// lint-only
// glibc's %m prints errno and takes no argument, so the device pointer belongs to %p and is not read.
#include <cstdio>

int main() {
    char *buffer;
    if (cudaMalloc(&buffer, 64) != cudaSuccess) return 1;
    printf("%m: %s at %p\n", "the buffer", buffer);
    return cudaFree(buffer) != cudaSuccess;
}
