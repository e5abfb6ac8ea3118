SCENARIO(launch_into_a_destroyed_stream) {
    cudaStream_t stream;
    int *values = on_device();
    OK(cudaStreamCreate(&stream));
    OK(cudaStreamDestroy(stream));
    fill<<<1, kCount, 0, stream>>>(values, 1); // finds: destroyed-handle
}

SCENARIO(stale_stream_after_a_new_one) {
    cudaStream_t stream;
    OK(cudaStreamCreate(&stream));
    OK(cudaStreamDestroy(stream));
    Stream newer;
    cudaStreamSynchronize(stream); // finds: destroyed-handle
}

SCENARIO(stream_never_created) {
    cudaStreamSynchronize((cudaStream_t)0x1234560); // finds: destroyed-handle
}

SCENARIO(stale_event_after_a_new_one) {
    cudaEvent_t event, newer;
    OK(cudaEventCreate(&event));
    OK(cudaEventDestroy(event));
    OK(cudaEventCreate(&newer));
    cudaEventRecord(event); // finds: destroyed-handle
}

SCENARIO(download_copied_too_early) {
    Stream stream;
    int *staging = pinned();
    std::vector<int> result(kCount);
    OK(cudaMemcpyAsync(staging, on_device(), kBytes, cudaMemcpyDeviceToHost, stream));
    memcpy(result.data(), staging, result.size() * sizeof(int)); // finds: missing-sync
}

SCENARIO(default_stream_and_a_blocking_one) { // races with --default-stream per-thread
    Stream stream(cudaStreamDefault);
    int *values = on_device();
    fill<<<1, kCount>>>(values, 1);
    OK(cudaMemsetAsync(values, 0, kBytes, stream));
    OK(cudaDeviceSynchronize());
}

SCENARIO(another_thread_has_waited) {
    Stream first, second;
    int *values = on_device();
    fill<<<1, kCount, 0, first>>>(values, 1);
    std::thread([&] { OK(cudaStreamSynchronize(first)); }).join();
    fill<<<1, kCount, 0, second>>>(values, 2);
    OK(cudaDeviceSynchronize());
}

static __global__ void relax(int *next, const int *grid, int columns, int rows) {
    int x = threadIdx.x, y = blockIdx.x;
    if (x > 0 && x < columns - 1 && y > 1 && y < rows - 1)
        next[y * columns + x] = grid[y * columns + x - 1] + grid[y * columns + x + 1];
}

static __global__ void relax_edge(int *next, const int *grid, int columns, int) {
    next[columns + threadIdx.x] = grid[threadIdx.x];
}

static int *cleared() {
    int *values = on_device();
    OK(cudaMemset(values, 0, kBytes));
    OK(cudaDeviceSynchronize());
    return values;
}

SCENARIO(halo_is_exchanged_beside_the_interior) {
    Stream inner, outer;
    int *grid = cleared(), *next = on_device();
    relax<<<16, 16, 0, inner>>>(next, grid, 16, 16);
    relax_edge<<<1, 16, 0, outer>>>(next, grid, 16, 16);
    OK(cudaMemcpyAsync(next + 15 * 16, next + 16, 16 * sizeof(int), cudaMemcpyDefault, outer));
    OK(cudaDeviceSynchronize());
}

SCENARIO(middle_row_is_read_beside_the_interior) {
    Stream inner, outer;
    int *next = on_device(), *row = pinned();
    relax<<<16, 16, 0, inner>>>(next, cleared(), 16, 16);
    OK(cudaMemcpyAsync(row, next + 8 * 16, 16 * sizeof(int), cudaMemcpyDefault, outer)); // finds: stream-race
    OK(cudaDeviceSynchronize());
}

static cudaGraphExec_t capture_fill(cudaStream_t stream, int *values) {
    cudaGraph_t graph;
    cudaGraphExec_t executable;
    OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    fill<<<1, kCount, 0, stream>>>(values, 1);
    OK(cudaStreamEndCapture(stream, &graph));
    OK(cudaGraphInstantiate(&executable, graph));
    return executable;
}

SCENARIO(graph_outlives_its_memory) {
    Stream stream;
    int *values = on_device();
    cudaGraphExec_t executable = capture_fill(stream, values);
    OK(cudaFree(values));
    cudaGraphLaunch(executable, stream); // finds: use-after-free
    cudaStreamSynchronize(stream);
}

SCENARIO(graph_races_with_a_memset) {
    Stream stream, other;
    int *values = on_device();
    OK(cudaGraphLaunch(capture_fill(stream, values), stream));
    OK(cudaMemsetAsync(values, 0, kBytes, other)); // finds: stream-race
    OK(cudaDeviceSynchronize());
}

SCENARIO(capture_is_synchronised) {
    Stream stream;
    cudaGraph_t graph;
    OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    cudaStreamSynchronize(stream); // finds: illegal-in-capture
    cudaStreamEndCapture(stream, &graph);
}

SCENARIO(launches_beside_a_capture) {
    Stream stream;
    cudaGraph_t graph;
    int *earlier = on_device(), *later = on_device(), *apart = on_device();
    fill<<<1, kCount>>>(apart, 0);
    OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    OK(cudaMemsetAsync(earlier, 0, kBytes, stream));
    fill<<<1, kCount>>>(earlier, 1); // finds: wrong-stream
    fill<<<1, kCount>>>(later, 2);   // finds: wrong-stream
    fill<<<1, kCount>>>(apart, 3);
    fill<<<1, kCount, 0, stream>>>(later, 4);
    OK(cudaStreamEndCapture(stream, &graph));
    fill<<<1, kCount>>>(earlier, 5);
    OK(cudaDeviceSynchronize());
}

SCENARIO(upload_has_arrived_after_a_wait_for_later_work) {
    Stream stream;
    int *values = on_device(), *other = on_device(), host[kCount] = {};
    OK(cudaMemcpy(values, host, kBytes, cudaMemcpyHostToDevice));
    fill<<<1, kCount, 0, stream>>>(other, 1);
    OK(cudaStreamSynchronize(stream));
    fill<<<1, kCount, 0, stream>>>(values, 1);
    OK(cudaStreamSynchronize(stream));
}
