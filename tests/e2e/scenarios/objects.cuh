// Graphs, textures, surfaces and arrays: their lives, and the host's memory that graphs and batches refer to.

static const cudaChannelFormatDesc kIntegers = {32, 0, 0, 0, cudaChannelFormatKindSigned};

static cudaArray_t new_array() {
    cudaArray_t array;
    OK(cudaMallocArray(&array, &kIntegers, kCount, 1, cudaArraySurfaceLoadStore));
    return array;
}

static cudaResourceDesc resource_of(cudaArray_t array) {
    cudaResourceDesc resource = {cudaResourceTypeArray};
    resource.res.array.array = array;
    return resource;
}

static const cudaTextureDesc kPlainSampling = {};

static cudaTextureObject_t texture_of(cudaArray_t array) {
    cudaResourceDesc resource = resource_of(array);
    cudaTextureObject_t texture;
    OK(cudaCreateTextureObject(&texture, &resource, &kPlainSampling, nullptr));
    return texture;
}

static __global__ void sample(int *values, cudaTextureObject_t texture) {
    values[threadIdx.x] = tex2D<int>(texture, threadIdx.x, 0);
}

static cudaGraphExec_t end_capture(cudaStream_t stream) {
    cudaGraph_t graph;
    cudaGraphExec_t executable;
    OK(cudaStreamEndCapture(stream, &graph));
    OK(cudaGraphInstantiateWithFlags(&executable, graph, 0));
    OK(cudaGraphDestroy(graph));
    return executable;
}

static cudaGraphExec_t graph_that_uploads(const int *from, cudaStream_t stream) {
    int *values = on_device();
    OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    OK(cudaMemcpyAsync(values, from, 2 * sizeof(int), cudaMemcpyHostToDevice, stream));
    return end_capture(stream);
}

static __attribute__((noinline)) cudaGraphExec_t graph_that_uploads_a_local(cudaStream_t stream) {
    int local[2] = {1, 2};
    return graph_that_uploads(local, stream);
}

static void upload_in_a_batch(const void *from, cudaMemcpySrcAccessOrder order, cudaStream_t stream) {
    void *to = on_device();
    size_t bytes = kBytes, first = 0;
    cudaMemcpyAttributes attributes = {order};
    OK(cudaMemcpyBatchAsync(&to, &from, &bytes, 1, &attributes, &first, 1, stream));
}

SCENARIO(objects_that_live_and_end_in_order) {
    Stream stream;
    int *values = on_device(), local[2] = {1, 2};
    for (int round = 0; round < 10; round++) {
        cudaArray_t array = new_array();
        cudaResourceDesc resource = resource_of(array);
        cudaTextureObject_t texture = texture_of(array);
        cudaSurfaceObject_t surface;
        OK(cudaCreateSurfaceObject(&surface, &resource));
        sample<<<1, kCount>>>(values, texture);
        OK(cudaDestroyTextureObject(texture));
        OK(cudaDestroySurfaceObject(surface));
        OK(cudaFreeArray(array));
    }
    cudaGraphExec_t executable = graph_that_uploads(local, stream);
    OK(cudaGraphLaunch(executable, stream));
    OK(cudaStreamSynchronize(stream));
    OK(cudaGraphExecDestroy(executable));
}

SCENARIO(textures_that_are_held_to_the_end) {
    static cudaTextureObject_t textures[8];
    static cudaArray_t arrays[8];
    for (int i = 0; i < 8; i++)
        textures[i] = texture_of(arrays[i] = new_array());
    REQUIRE(textures[7] && arrays[7]);
}

SCENARIO(texture_for_each_frame) {
    cudaResourceDesc resource = resource_of(new_array());
    cudaTextureObject_t texture;
    for (int frame = 0; frame < 10; frame++)
        OK(cudaCreateTextureObject(&texture, &resource, &kPlainSampling, nullptr)); // finds: leak
}

SCENARIO(texture_destroyed_twice) {
    cudaTextureObject_t texture = texture_of(new_array());
    OK(cudaDestroyTextureObject(texture));
    cudaDestroyTextureObject(texture); // finds: destroyed-handle
}

SCENARIO(array_is_no_address) {
    std::vector<int> host(kCount);
    cudaMemcpy(new_array(), host.data(), kBytes, cudaMemcpyHostToDevice); // finds: copy-direction
}

SCENARIO(array_is_filled_after_its_release) {
    std::vector<int> host(kCount);
    cudaArray_t array = new_array();
    OK(cudaFreeArray(array));
    cudaMemcpy2DToArray(array, 0, 0, host.data(), kBytes, kBytes, 1, cudaMemcpyHostToDevice); // finds: use-after-free
}

SCENARIO(graph_for_each_step) {
    Stream stream;
    int *values = on_device();
    cudaGraph_t graph;
    for (int step = 0; step < 10; step++) {
        OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
        fill<<<1, kCount, 0, stream>>>(values, step);
        OK(cudaStreamEndCapture(stream, &graph)); // finds: leak
    }
}

SCENARIO(executable_graph_for_each_step) {
    cudaGraph_t graph;
    cudaGraphExec_t executable;
    OK(cudaGraphCreate(&graph, 0));
    for (int step = 0; step < 10; step++)
        OK(cudaGraphInstantiateWithFlags(&executable, graph, 0)); // finds: leak
}

SCENARIO(destroyed_graph_is_launched) {
    Stream stream;
    cudaGraphExec_t executable = graph_that_uploads(pinned(), stream);
    OK(cudaGraphExecDestroy(executable));
    cudaGraphLaunch(executable, stream); // finds: destroyed-handle
    _exit(0);
}

SCENARIO(graph_destroyed_twice) {
    cudaGraph_t graph;
    OK(cudaGraphCreate(&graph, 0));
    OK(cudaGraphDestroy(graph));
    cudaGraphDestroy(graph); // finds: destroyed-handle
    _exit(0);
}

SCENARIO(graph_copies_from_freed_host_memory) {
    Stream stream;
    int *host = new int[4]();
    cudaGraphExec_t executable = graph_that_uploads(host + 2, stream);
    OK(cudaGraphLaunch(executable, stream));
    OK(cudaStreamSynchronize(stream));
    delete[] host;
    cudaGraphLaunch(executable, stream); // finds: use-after-free
}

SCENARIO(graph_copies_from_a_dead_local) {
    Stream stream;
    cudaGraphExec_t executable = graph_that_uploads_a_local(stream);
    cudaGraphLaunch(executable, stream); // finds: use-after-free
}

SCENARIO(host_memory_is_freed_under_a_graph) {
    Stream stream;
    int *host = (int *)calloc(1, kBytes);
    OK(cudaGraphLaunch(graph_that_uploads(host, stream), stream));
    free(host); // finds: missing-sync
}

SCENARIO(host_memory_is_freed_under_a_batch) {
    Stream stream;
    void *host = calloc(1, kBytes);
    upload_in_a_batch(host, cudaMemcpySrcAccessOrderStream, stream);
    free(host); // finds: missing-sync
}

SCENARIO(host_memory_is_freed_after_a_batch) {
    Stream stream;
    void *first = calloc(1, kBytes), *second = calloc(1, kBytes);
    upload_in_a_batch(first, cudaMemcpySrcAccessOrderDuringApiCall, stream);
    free(first);
    upload_in_a_batch(second, cudaMemcpySrcAccessOrderStream, stream);
    OK(cudaStreamSynchronize(stream));
    free(second);
}

SCENARIO(graph_is_replaced_by_another) {
    static cudaGraph_t graph;
    OK(cudaGraphCreate(&graph, 0)); // finds: leak
    OK(cudaGraphCreate(&graph, 0));
    OK(cudaGraphDestroy(graph));
}
