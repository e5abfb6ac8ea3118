// The workloads of overhead.py. A timed one answers each count on its input with the microseconds for one launch.
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cuda_runtime.h>
#include <string>
#include <thread>
#include <unistd.h>
#include <vector>

static void check(cudaError_t status) {
    if (status != cudaSuccess) {
        fprintf(stderr, "%s\n", cudaGetErrorString(status));
        exit(1);
    }
}

__global__ void empty(float *, const float *, int) {
}

// Streams through its arrays, so that a checker of memory accesses has something to check.
__global__ void scale(float *out, const float *in, int count) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count)
        out[i] = 2 * in[i];
}

struct Lane {
    cudaStream_t stream;
    float *out, *in;
    int count;
    std::vector<float *> others; // take turns as the output, so that no launch repeats a recent one

    explicit Lane(int count, int other_count = 0) : count(count), others(other_count) {
        check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
        check(cudaMalloc(&out, count * sizeof(float)));
        check(cudaMalloc(&in, count * sizeof(float)));
        for (float *&other : others)
            check(cudaMalloc(&other, count * sizeof(float)));
    }

    void launch(long times) const {
        for (long i = 0; i < times; i++) {
            if (count == 1)
                empty<<<1, 1, 0, stream>>>(others.empty() ? out : others[i % others.size()], in, count);
            else
                scale<<<count / 256, 256, 0, stream>>>(out, in, count);
        }
        check(cudaGetLastError());
        check(cudaStreamSynchronize(stream));
    }
};

// Microseconds for each launch, over all threads.
static double time_launches(const std::vector<Lane> &lanes, long launches) {
    auto start = std::chrono::steady_clock::now();
    std::vector<std::thread> threads;
    for (size_t i = 1; i < lanes.size(); i++)
        threads.emplace_back([&, i] { lanes[i].launch(launches / lanes.size()); });
    lanes[0].launch(launches / lanes.size());
    for (std::thread &thread : threads)
        thread.join();
    return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count() / launches;
}

static void serve_turns(int thread_count, int elements, int other_outputs = 0) {
    std::vector<Lane> lanes;
    for (int i = 0; i < thread_count; i++)
        lanes.emplace_back(elements, other_outputs);
    for (long launches; scanf("%ld", &launches) == 1; fflush(stdout))
        printf("%f\n", time_launches(lanes, launches));
}

static long resident_bytes() {
    long pages = 0;
    FILE *file = fopen("/proc/self/statm", "r");
    if (!file || fscanf(file, "%*d %ld", &pages) != 1)
        exit(1);
    fclose(file);
    return pages * sysconf(_SC_PAGESIZE);
}

// Resident bytes after a tenth of the calls, and after all.
static void print_growth(long calls) {
    constexpr int kCallsPerRound = 7;
    Lane lane(1);
    for (long round = 0, rounds = calls / kCallsPerRound; round < rounds; round++) {
        float *scratch;
        cudaEvent_t done;
        check(cudaMallocAsync(&scratch, 256 << round % 4, lane.stream));
        empty<<<1, 1, 0, lane.stream>>>(scratch, lane.in, 1);
        check(cudaEventCreateWithFlags(&done, cudaEventDisableTiming));
        check(cudaEventRecord(done, lane.stream));
        check(cudaStreamWaitEvent(lane.stream, done));
        check(cudaEventDestroy(done));
        check(cudaFreeAsync(scratch, lane.stream));
        if (round == rounds / 10 || round == rounds - 1)
            printf("%ld\n", resident_bytes());
    }
    check(cudaStreamSynchronize(lane.stream));
}

// Resident bytes for each live allocation that a kernel has used.
static double bytes_per_allocation(long count) {
    Lane lane(1);
    lane.launch(1000);
    std::vector<float *> blocks(count);
    long before = resident_bytes();
    for (float *&block : blocks) {
        check(cudaMallocAsync(&block, 256, lane.stream));
        empty<<<1, 1, 0, lane.stream>>>(block, lane.in, 1);
    }
    check(cudaStreamSynchronize(lane.stream));
    return double(resident_bytes() - before) / count;
}

int main(int count, char **arguments) {
    std::string workload = count > 1 ? arguments[1] : "start";
    long size = count > 2 ? atol(arguments[2]) : 0;
    if (workload == "empty")
        serve_turns(1, 1);
    else if (workload == "varied")
        serve_turns(1, 1, 16);
    else if (workload == "threads")
        serve_turns(16, 1);
    else if (workload == "busy")
        serve_turns(1, 18 << 20);
    else if (workload == "flat")
        print_growth(size);
    else if (workload == "allocations")
        printf("%f\n", bytes_per_allocation(size));
    else
        Lane(1).launch(1);
}
