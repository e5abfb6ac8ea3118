// What waits and what does not, operands in structs, pools, and the calls that start the driver.

SCENARIO(copy_within_the_device_does_not_wait) {
    int *staging = pinned(), *values = on_device(), *other = on_device(), result[kCount];
    OK(cudaMemcpyAsync(staging, values, kBytes, cudaMemcpyDeviceToHost));
    OK(cudaMemcpy(other, values, kBytes, cudaMemcpyDeviceToDevice));
    REQUIRE(memcmp(result, staging, unknown(kBytes)) != 1 << 30); // finds: missing-sync
}

SCENARIO(peer_copy_does_not_wait) {
    int *staging = pinned(), *values = on_device(), *other = on_device(), result[kCount];
    OK(cudaMemcpyAsync(staging, values, kBytes, cudaMemcpyDeviceToHost));
    OK(cudaMemcpyPeer(other, 0, values, 0, kBytes));
    memcpy(result, staging, unknown(kBytes)); // finds: missing-sync
}

SCENARIO(these_return_when_done) {
    Stream stream;
    int *from = pinned(), *to = pinned(), *managed, result[kCount];
    OK(cudaMallocManaged(&managed, kBytes));
    OK(cudaMemset(from, 7, kBytes));
    OK(cudaMemset(managed, 7, kBytes));
    REQUIRE(memcmp(from, managed, unknown(kBytes)) == 0);
    OK(cudaMemcpyAsync(to, from, kBytes, cudaMemcpyDefault, stream));
    REQUIRE(memcmp(from, to, unknown(kBytes)) == 0);
    int *values = on_device();
    OK(cudaMemcpyAsync(values, from, kBytes, cudaMemcpyHostToDevice, stream));
    OK(cudaMemcpyAsync(result, values, kBytes, cudaMemcpyDeviceToHost, stream));
    REQUIRE(memcmp(result, to, unknown(kBytes)) == 0);
    memset(from, 0, unknown(kBytes));
}

SCENARIO(captured_free_of_older_memory) {
    Stream stream;
    void *memory;
    OK(cudaMallocAsync(&memory, kBytes, stream));
    OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed));
    cudaFreeAsync(memory, stream); // finds: illegal-in-capture
    _exit(0);
}

SCENARIO(stream_ordered_memory_freed_twice_after_a_reset) {
    void *memory;
    OK(cudaMallocAsync(&memory, kBytes, 0));
    OK(cudaDeviceReset());
    OK(cudaFree(memory));
    cudaMemset(memory, 0, kBytes); // finds: use-after-free
}

SCENARIO(box_is_set_past_its_end) {
    cudaPitchedPtr box;
    OK(cudaMalloc3D(&box, make_cudaExtent(64, 4, 4)));
    OK(cudaMemset3D(box, 0, make_cudaExtent(64, 4, 4)));
    cudaMemset3D(box, 0, make_cudaExtent(64, 4, 5)); // finds: copy-out-of-bounds
}

SCENARIO(drivers_struct_has_the_wrong_side) {
    int host[kCount];
    CUDA_MEMCPY2D copy = {};
    copy.srcMemoryType = CU_MEMORYTYPE_HOST, copy.srcHost = host, copy.srcPitch = 64;
    copy.dstMemoryType = CU_MEMORYTYPE_DEVICE, copy.dstDevice = (CUdeviceptr)on_device(), copy.dstPitch = 64;
    copy.WidthInBytes = 64, copy.Height = kBytes / 64;
    OK(cuMemcpy2D(&copy));
    copy.dstDevice = (CUdeviceptr)host;
    cuMemcpy2D(&copy); // finds: copy-direction
}

SCENARIO(node_copies_too_much) {
    cudaGraph_t graph;
    cudaGraphNode_t node;
    int *from = pinned(), *to = on_device();
    OK(cudaGraphCreate(&graph, 0));
    OK(cudaGraphAddMemcpyNode1D(&node, graph, nullptr, 0, to, from, kBytes, cudaMemcpyHostToDevice));
    cudaGraphAddMemcpyNode1D(&node, graph, nullptr, 0, to + 1, from, kBytes, cudaMemcpyHostToDevice); // finds: copy-out-of-bounds
}

SCENARIO(built_graph_outlives_its_memory) {
    cudaGraph_t graph;
    cudaGraphExec_t executable;
    cudaGraphNode_t node;
    int *values = on_device(), value = 1;
    void *arguments[] = {&values, &value};
    cudaKernelNodeParams kernel = {(void *)fill, 1, kCount, 0, arguments};
    OK(cudaGraphCreate(&graph, 0));
    OK(cudaGraphAddKernelNode(&node, graph, nullptr, 0, &kernel));
    OK(cudaGraphInstantiate(&executable, graph));
    OK(cudaGraphLaunch(executable, 0));
    OK(cudaFree(values));
    cudaGraphLaunch(executable, 0); // finds: use-after-free
    _exit(0);
}

SCENARIO(graph_waits_for_another_stream) {
    Stream first, second;
    cudaEvent_t filled;
    cudaGraph_t graph;
    cudaGraphExec_t executable;
    int *values = on_device();
    OK(cudaEventCreate(&filled));
    OK(cudaStreamBeginCapture(second, cudaStreamCaptureModeGlobal));
    OK(cudaStreamWaitEvent(second, filled, cudaEventWaitExternal));
    OK(cudaMemsetAsync(values, 0, kBytes, second));
    OK(cudaStreamEndCapture(second, &graph));
    OK(cudaGraphInstantiate(&executable, graph));
    OK(cudaMemsetAsync(values, 1, kBytes, first));
    OK(cudaEventRecord(filled, first));
    OK(cudaGraphLaunch(executable, second));
    OK(cudaDeviceSynchronize());
}

SCENARIO(host_pool_is_read_on_the_host) {
    Stream stream;
    cudaMemPoolProps properties = {cudaMemAllocationTypePinned};
    properties.location.type = (cudaMemLocationType)3; // a NUMA node
    cudaMemPool_t pool;
    int *staging, *values = on_device(), result[kCount];
    OK(cudaMemPoolCreate(&pool, &properties));
    OK(cudaMallocFromPoolAsync(&staging, kBytes, pool, stream));
    OK(cudaMemcpyAsync(staging, values, kBytes, cudaMemcpyDeviceToHost, stream));
    OK(cudaStreamSynchronize(stream));
    memcpy(result, staging, unknown(kBytes));
    OK(cudaFreeAsync(staging, stream));
}

static int answer;

static bool is_child() {
    bool child = fork() == 0;
    wait(nullptr);
    return child;
}

SCENARIO(fork_after_asking_for_the_device) {
    OK(cudaGetDevice(&answer));
    if (is_child())
        _exit(cudaFree(nullptr)); // finds: call-after-fork
}

SCENARIO(fork_after_asking_for_an_attribute) {
    OK(cudaDeviceGetAttribute(&answer, cudaDevAttrWarpSize, 0));
    if (is_child())
        _exit(cudaFree(nullptr)); // finds: call-after-fork
}

SCENARIO(fork_after_initialising_a_device) {
    OK(cudaInitDevice(0, 0, 0));
    if (is_child())
        _exit(cudaFree(nullptr)); // finds: call-after-fork
}

SCENARIO(fork_after_setting_flags) {
    OK(cudaSetDeviceFlags(cudaDeviceScheduleSpin));
    if (is_child())
        _exit(cudaFree(nullptr)); // finds: call-after-fork
}

SCENARIO(fork_after_asking_for_the_drivers_version) {
    OK(cudaDriverGetVersion(&answer));
    if (is_child())
        _exit(cudaFree(nullptr)); // finds: call-after-fork
}

SCENARIO(fork_after_asking_for_the_runtimes_version) {
    OK(cudaRuntimeGetVersion(&answer));
    if (is_child())
        _exit(cudaFree(nullptr));
}
