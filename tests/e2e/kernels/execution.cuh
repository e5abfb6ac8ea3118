static __global__ void add_to_all(int *values) { values[I]++; }
static __device__ __noinline__ int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }

struct Shape {
    __device__ virtual int corners() const { return 0; }
    __device__ virtual ~Shape() {}
};

struct Polygon : Shape {
    int count;
    __device__ explicit Polygon(int count) : count(count) {}
    __device__ int corners() const override { return count; }
};

__managed__ int managed_total = 5;
__device__ const char *const names[] = {"zero", "one"};

SCENARIO(recursion_and_objects_that_outlive_a_kernel) {
    Owned own;
    Shape **shapes = own.fresh<Shape *>(32);
    run<<<1, 32>>>(KERNEL { shapes[T] = T % 2 ? new Polygon(fibonacci(T % 10)) : new Shape; });
    run<<<1, 32>>>(KERNEL {
        atomicAdd(&managed_total, shapes[T]->corners());
        delete shapes[T];
    });
    OK(cudaDeviceSynchronize());
    REQUIRE(managed_total == 5 + 3 * (1 + 2 + 5 + 13 + 34) + 1);
}

SCENARIO(a_kernels_heap_is_finite) {
    Owned own;
    int *got = own.zeros(2);
    run<<<1, 2>>>(KERNEL {
        void *volatile block = malloc(T ? 64 << 20 : 1 << 20);
        got[T] = block != nullptr;
        free(block);
    });
    REQUIRE(fetch(got) == 1 && fetch(got + 1) == 0);
}

SCENARIO(printing) {
    run<<<1, 1>>>(KERNEL {
        printf("%d|%5s|%-4c|%08.3f|%e|%llx|%lu|%hd|%%|%+g|%#o|%.2s\n", -3, names[T + 1], 'x', 2.5, 1e-3f, ~0ull, 1ul << 40,
               (short)-2, 0.5, 8, "abc");
    });
    printf("host first\n");
    OK(cudaDeviceSynchronize());
}

SCENARIO(arguments_are_taken_at_the_launch_and_by_graphs) {
    Owned own;
    Stream stream;
    int *sum = own.zeros(1);
    cudaGraph_t graph;
    cudaGraphExec_t executable;
    OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    for (int step = 1; step <= 3; step++)
        run<<<1, 1, 0, stream>>>(KERNEL { *sum = 2 * *sum + step; });
    OK(cudaStreamEndCapture(stream, &graph));
    OK(cudaGraphInstantiate(&executable, graph, 0));
    OK(cudaGraphLaunch(executable, stream));
    OK(cudaGraphLaunch(executable, stream));
    OK(cudaGraphExecDestroy(executable));
    OK(cudaGraphDestroy(graph));
    OK(cudaStreamSynchronize(stream));
    REQUIRE(fetch(sum) == 99);
}

static __global__ void rotate(int *values) {
    cg::grid_group grid = cg::this_grid();
    for (int round = 0; round < 3; round++) {
        int taken = values[(I + blockDim.x) % grid.size()];
        grid.sync();
        values[I] = taken;
        grid.sync();
    }
}

SCENARIO(cooperative_launch) {
    Owned own;
    int *values = own.counting(200 * 64);
    void *arguments[] = {&values};
    OK(cudaLaunchCooperativeKernel((void *)rotate, 200, 64, arguments));
    REQUIRE(fetch(values + 1) == 193 && fetch(values + 199 * 64) == 128);
}

SCENARIO(blocks_wait_for_later_blocks) {
    Owned own;
    volatile int *flags = own.zeros(41);
    run<<<40, 32>>>(KERNEL {
        while (B < 39 && !flags[B + 1])
            continue;
        flags[B] = flags[B + 1] + 1;
    });
    REQUIRE(fetch((int *)flags) >= 40);
}

static __global__ void answer(volatile int *flags, int awaited, int given) {
    while (awaited >= 0 && !flags[awaited])
        continue;
    flags[given] = 1;
}

SCENARIO(kernels_and_the_host_wait_for_each_other) {
    Stream one, other;
    volatile int *flags = pinned();
    memset((void *)flags, 0, kBytes);
    answer<<<1, 1, 0, one>>>(flags, 0, 1);
    answer<<<1, 1, 0, one>>>(flags, 2, 3);
    REQUIRE(cudaStreamQuery(one) == cudaErrorNotReady);
    flags[0] = 1;
    while (!flags[1])
        continue;
    answer<<<1, 1, 0, other>>>(flags, -1, 2);
    OK(cudaStreamSynchronize(one));
    REQUIRE(flags[3]);
    OK(cudaFreeHost((void *)flags));
}

SCENARIO(a_wait_for_the_clock_ends) {
    cudaEvent_t start, end;
    float milliseconds;
    OK(cudaEventCreate(&start));
    OK(cudaEventCreate(&end));
    OK(cudaEventRecord(start));
    run<<<1, 1>>>(KERNEL {
        for (long long began = clock64(); clock64() - began < 200000000;)
            continue;
    });
    OK(cudaEventRecord(end));
    OK(cudaEventSynchronize(end));
    OK(cudaEventElapsedTime(&milliseconds, start, end));
    REQUIRE(milliseconds > 0.05);
    OK(cudaEventDestroy(start));
    OK(cudaEventDestroy(end));
}

SCENARIO(host_threads_launch_side_by_side) {
    std::vector<std::thread> threads;
    for (int i = 0; i < 4; i++)
        threads.emplace_back([i] {
            Owned own;
            Stream stream;
            int *values = own.zeros(1 << 18), sum;
            for (int round = 0; round < 4; round++)
                fill<<<1, 256, 0, stream>>>(values, i), add_to_all<<<1 << 10, 256, 0, stream>>>(values);
            OK(cudaMemcpyAsync(&sum, values + 3, sizeof sum, cudaMemcpyDeviceToHost, stream));
            OK(cudaStreamSynchronize(stream));
            REQUIRE(sum == i + 1);
        });
    for (std::thread &thread : threads)
        thread.join();
}

SCENARIO(never_ends) { // and is left to a test of its own
    Owned own;
    volatile int *flag = own.zeros(1);
    run<<<3, 32>>>(KERNEL {
        while (B == 1 && !*flag)
            continue;
    });
    OK(cudaDeviceSynchronize());
}

SCENARIO(process_ends_before_its_kernel) { // and is left to a test of its own
    run<<<1, 1>>>(KERNEL{});
    _exit(0);
}

SCENARIO(local_arrays_of_bytes_and_halves) {
    Owned own;
    int *values = own.counting(32);
    run<<<1, 32>>>(KERNEL {
        signed char bytes[40];
        unsigned short halves[40];
        for (int i = 0; i < 40; i++)
            bytes[(i + values[T]) % 40] = -i, halves[(i + values[0]) % 40] = 1000 * i + T;
        __syncwarp();
        values[T] = bytes[(values[T] + 5) % 40] * 100000 + halves[values[T]];
    });
    REQUIRE(fetch(values + 31) == -500000 + 31031 && fetch(values + 2) == -500000 + 2002);
}
