// Sizes that overflow, and shared memory of both kinds.

static int wrapped_product() { return (int)(unknown(50000) * 50000); }

SCENARIO(allocation_of_a_wrapped_count) {
    void *memory;
    cudaMalloc(&memory, wrapped_product() * sizeof(double)); // finds: size-overflow
}

SCENARIO(copy_of_a_wrapped_count) {
    cudaMemset(on_device(), 0, wrapped_product()); // finds: size-overflow
}

SCENARIO(box_of_a_wrapped_height) {
    cudaPitchedPtr box;
    cudaMalloc3D(&box, make_cudaExtent(64, wrapped_product(), 1)); // finds: size-overflow
}

SCENARIO(allocations_that_are_meant_to_fail) {
    void *memory;
    REQUIRE(cudaMalloc(&memory, SIZE_MAX) != cudaSuccess && cudaMalloc(&memory, SIZE_MAX / 2) != cudaSuccess);
}

static __global__ void share_both_ways(int *values) {
    __shared__ int fixed[8192];
    extern __shared__ int sized[];
    fixed[threadIdx.x] = sized[threadIdx.x] = threadIdx.x;
    __syncthreads();
    values[threadIdx.x] = fixed[kCount - 1 - threadIdx.x] + sized[kCount - 1 - threadIdx.x];
}

SCENARIO(static_and_dynamic_shared_memory_add_up) {
    int *values = on_device();
    share_both_ways<<<1, kCount, 16 << 10>>>(values);
    OK(cudaDeviceSynchronize());
    share_both_ways<<<1, kCount, 17 << 10>>>(values); // finds: invalid-launch-config
}

SCENARIO(shared_memory_is_probed_for) {
    for (int bytes : {1 << 20, 1 << 19, 1 << 19})
        REQUIRE(cudaFuncSetAttribute(share_both_ways, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes));
    cudaGetLastError();
    share_both_ways<<<1, kCount, kBytes>>>(on_device());
    OK(cudaDeviceSynchronize());
}

SCENARIO(refusal_of_shared_memory_ends_the_program) {
    if (cudaFuncSetAttribute(share_both_ways, cudaFuncAttributeMaxDynamicSharedMemorySize, 1 << 20)) // finds: api-error
        exit(puts(cudaGetErrorString(cudaErrorInvalidValue)));
}
