static __global__ void write_every_other(int *values, int first) { values[2 * T + first] = T + first; }
static __global__ void add_up(const int *values, int *sum) { atomicAdd(sum, values[T]); }

SCENARIO(streams_interleave_their_elements) {
    Owned own;
    Stream one, other;
    int *values = own.zeros(64);
    write_every_other<<<1, 32, 0, one>>>(values, 0);
    write_every_other<<<1, 32, 0, other>>>(values, 1);
    OK(cudaDeviceSynchronize());
}

SCENARIO(streams_overlap_in_one_element) {
    Owned own;
    Stream one, other;
    int *values = own.zeros(256);
    write_every_other<<<1, 32, 0, one>>>(values, 0);
    write_every_other<<<1, 32, 0, other>>>(values, 62); // finds: stream-race
    OK(cudaStreamSynchronize(other));
}

SCENARIO(reader_does_not_wait_for_the_writer) {
    Owned own;
    Stream one, other;
    int *values = own.fresh(32), *sum = own.zeros(1);
    fill<<<1, 32, 0, one>>>(values, 1);
    add_up<<<1, 32, 0, other>>>(values, sum); // finds: stream-race
    OK(cudaStreamSynchronize(other));
}

SCENARIO(pitched_fill_beside_and_across_a_kernel) {
    Owned own;
    Stream one, other;
    int *values = own.zeros(64);
    write_every_other<<<1, 32, 0, one>>>(values, 0);
    OK(cudaMemset2DAsync(values + 1, 8, 1, 4, 32, other));
    OK(cudaMemset2DAsync(values + 1, 16, 1, 5, 16, other)); // finds: stream-race
}

SCENARIO(streams_count_into_one_place) {
    Owned own;
    Stream one, other;
    int *values = own.counting(32), *sum = own.zeros(1);
    add_up<<<1, 32, 0, one>>>(values, sum);
    add_up<<<1, 32, 0, other>>>(values, sum);
    OK(cudaDeviceSynchronize());
    REQUIRE(fetch(sum) == 992);
}

static __global__ void raise_flag(volatile int *flag) { *flag = 1; }
static __global__ void add_up_after(volatile int *flag, const int *values, int *sum) {
    while (!*flag)
        continue;
    atomicAdd(sum, values[T]);
}

SCENARIO(kernel_waits_for_a_flag_from_the_other_stream) {
    Owned own;
    Stream one, other;
    int *values = own.zeros(32), *sum = own.zeros(1), *flag = own.zeros(1);
    fill<<<1, 32, 0, one>>>(values, 1);
    raise_flag<<<1, 1, 0, one>>>(flag);
    add_up_after<<<1, 32, 0, other>>>(flag, values, sum);
    OK(cudaDeviceSynchronize());
    REQUIRE(fetch(sum) == 32);
}

SCENARIO(kernel_waits_for_a_flag_from_its_own_stream) {
    Owned own;
    Stream one, other;
    int *values = own.zeros(32), *sum = own.zeros(1), *flag = own.zeros(1);
    fill<<<1, 32, 0, one>>>(values, 1);
    raise_flag<<<1, 1, 0, other>>>(flag);
    add_up_after<<<1, 32, 0, other>>>(flag, values, sum); // finds: stream-race
    OK(cudaDeviceSynchronize());
}

__global__ void count_up(int *values) { values[T]++; }
__global__ void count_atomically(int *values) { atomicAdd(&values[T], 1); }

static cudaGraphExec_t instance_of_capture(cudaStream_t stream) {
    cudaGraph_t graph;
    cudaGraphExec_t executable;
    OK(cudaStreamEndCapture(stream, &graph));
    OK(cudaGraphInstantiateWithFlags(&executable, graph, 0));
    OK(cudaGraphDestroy(graph));
    return executable;
}

SCENARIO(one_graph_is_launched_into_two_streams) {
    Owned own;
    Stream one, other;
    int *values = own.zeros(32);
    OK(cudaStreamBeginCapture(one, cudaStreamCaptureModeGlobal));
    count_up<<<1, 32, 0, one>>>(values);
    cudaGraphExec_t executable = instance_of_capture(one);
    OK(cudaGraphLaunch(executable, one));
    OK(cudaGraphLaunch(executable, other));
    OK(cudaStreamSynchronize(other));
    REQUIRE(fetch(values) == 2);
    OK(cudaGraphExecDestroy(executable));
}

SCENARIO(branches_of_a_graph_add_atomically) {
    Owned own;
    Stream one, other;
    int *values = own.zeros(32);
    cudaEvent_t event;
    OK(cudaEventCreate(&event));
    OK(cudaStreamBeginCapture(one, cudaStreamCaptureModeGlobal));
    OK(cudaEventRecord(event, one));
    OK(cudaStreamWaitEvent(other, event));
    count_atomically<<<1, 32, 0, one>>>(values);
    count_atomically<<<1, 32, 0, other>>>(values);
    OK(cudaEventRecord(event, other));
    OK(cudaStreamWaitEvent(one, event));
    cudaGraphExec_t executable = instance_of_capture(one);
    OK(cudaGraphLaunch(executable, one));
    OK(cudaDeviceSynchronize());
    REQUIRE(fetch(values) == 2);
    OK(cudaGraphExecDestroy(executable));
    OK(cudaEventDestroy(event));
}

SCENARIO(branches_of_a_graph_overlap_in_one_element) {
    Owned own;
    Stream one, other;
    int *values = own.zeros(256);
    cudaEvent_t event;
    OK(cudaEventCreate(&event));
    OK(cudaStreamBeginCapture(one, cudaStreamCaptureModeGlobal));
    count_up<<<1, 32, 0, one>>>(values);
    OK(cudaEventRecord(event, one));
    OK(cudaStreamWaitEvent(other, event));
    for (int i = 0; i < 100; i++)
        write_every_other<<<1, 32, 0, one>>>(values, 0);
    write_every_other<<<1, 32, 0, other>>>(values, 1);
    write_every_other<<<1, 32, 0, other>>>(values, 62); // finds: stream-race
    OK(cudaEventRecord(event, other));
    OK(cudaStreamWaitEvent(one, event));
    count_up<<<1, 32, 0, one>>>(values);
    cudaGraphExec_t executable = instance_of_capture(one);
    OK(cudaGraphLaunch(executable, one));
    OK(cudaDeviceSynchronize());
    OK(cudaGraphExecDestroy(executable));
    OK(cudaEventDestroy(event));
}

SCENARIO(nodes_lack_an_edge) {
    Owned own;
    int *values = own.zeros(32);
    void *arguments[] = {&values};
    cudaKernelNodeParams kernel = {(void *)count_up, 1, 32, 0, arguments};
    cudaGraph_t graph;
    cudaGraphNode_t first, second, third;
    cudaGraphExec_t executable;
    OK(cudaGraphCreate(&graph, 0));
    OK(cudaGraphAddKernelNode(&first, graph, nullptr, 0, &kernel));
    OK(cudaGraphAddKernelNode(&second, graph, &first, 1, &kernel));
    OK(cudaGraphAddKernelNode(&third, graph, &first, 1, &kernel)); // finds: stream-race
    OK(cudaGraphInstantiateWithFlags(&executable, graph, 0));
    OK(cudaGraphLaunch(executable, 0));
    OK(cudaDeviceSynchronize());
    OK(cudaGraphExecDestroy(executable));
    OK(cudaGraphDestroy(graph));
}
