// A 3D copy keeps its kind and its pointers in a struct.
// lint-only
#include <cstdio>
#include <cstdlib>
#include <cstring>

#define CHECK(call) do { int s_ = (int)(call); if (s_) { fprintf(stderr, "line %d: status %d\n", __LINE__, s_); exit(2); } } while (0)

int main() {
    static float host[8 * 8 * 8];
    cudaExtent extent = make_cudaExtent(8 * sizeof(float), 8, 8);
    cudaPitchedPtr device;
    CHECK(cudaMalloc3D(&device, extent));
    cudaMemcpy3DParms copy = {};
    copy.srcPtr = make_cudaPitchedPtr(host, 8 * sizeof(float), 8, 8);
    copy.dstPtr = device;
    copy.extent = extent;
    copy.kind = cudaMemcpyDeviceToHost;
    CHECK(cudaMemcpy3D(&copy)); // expect: copy-direction
    CHECK(cudaFree(device.ptr));
    return 0;
}
