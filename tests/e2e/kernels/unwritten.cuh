SCENARIO(unwritten_value_decides_a_branch) {
    Owned own;
    int *flags = own.fresh(32), *out = own.zeros(32);
    run<<<1, 32>>>(KERNEL {
        if (flags[T]) // finds: uninitialized-device-read
            atomicAdd(out, 1);
    });
}

SCENARIO(unwritten_value_decides_an_address) {
    Owned own;
    int *indices = own.fresh(32), *in = own.counting(32), *out = own.fresh(32);
    run<<<1, 32>>>(KERNEL {
        int index = indices[T]; // finds: uninitialized-device-read
        out[T] = in[index];
    });
}

SCENARIO(upload_fills_a_quarter) {
    Owned own;
    int *in = own.fresh(64), *out = own.fresh(64), values[64] = {};
    OK(cudaMemcpy(in, values, 64, cudaMemcpyHostToDevice));
    run<<<1, 64>>>(KERNEL { out[T] = 2 * in[T] + 1; }); // finds: uninitialized-device-read
}

SCENARIO(copies_keep_bytes_unwritten) {
    Owned own;
    int *first = own.fresh(32), *second = own.zeros(32), *third = own.zeros(32), *out = own.fresh(32);
    OK(cudaMemcpy(second + 8, first, 4, cudaMemcpyDeviceToDevice));
    run<<<1, 32>>>(KERNEL { third[T] = second[T]; });
    run<<<1, 32>>>(KERNEL { out[T] = third[T] + 1; }); // finds: uninitialized-device-read
}

SCENARIO(counter_is_never_cleared) {
    Owned own;
    int *count = own.fresh(1);
    run<<<2, 32>>>(KERNEL { atomicAdd(count, 1); }); // finds: uninitialized-device-read
}

SCENARIO(shared_bins_are_never_cleared) {
    Owned own;
    int *out = own.fresh(8);
    run<<<1, 64>>>(KERNEL {
        __shared__ int bins[8];
        atomicAdd(&bins[T % 8], 1); // finds: uninitialized-device-read
        __syncthreads();
        if (T < 8)
            out[T] = bins[T];
    });
}

SCENARIO(unwritten_value_goes_through_a_shuffle) {
    Owned own;
    int *in = own.fresh(32), *out = own.fresh(1);
    OK(cudaMemset(in, 0, 31 * sizeof(int)));
    run<<<1, 32>>>(KERNEL {
        int sum = in[T]; // finds: uninitialized-device-read
        for (int step = 16; step; step /= 2)
            sum += __shfl_down_sync(~0u, sum, step);
        if (T == 0)
            *out = sum;
    });
}

SCENARIO(unwritten_values_that_do_not_count) {
    Owned own;
    int *in = own.fresh(32), *out = own.fresh(96);
    OK(cudaMemset2D(in, 4, 7, 1, 32));
    run<<<1, 32>>>(KERNEL {
        __shared__ int tile[64];
        int word = *(volatile int *)&in[T];
        out[T] = (word & 0xff) + 1;
        tile[T] = T;
        __syncthreads();
        int maybe = *(volatile int *)&tile[T + 16] * 3;
        out[32 + T] = T < 16 ? maybe : 0;
        __syncthreads();
        tile[T] = maybe;
        __syncthreads();
        out[64 + T] = tile[T % 16];
    });
    REQUIRE(fetch(out + 3) == 8 && fetch(out + 33) == 51 && fetch(out + 81) == 51);
}

SCENARIO(memory_that_needs_no_kernel_to_write_it) {
    Owned own;
    int *managed, *out = own.fresh(1);
    OK(cudaMallocManaged(&managed, 4));
    *managed = 4;
    run<<<1, 1>>>(KERNEL { *out = *managed + global_table[2] + global_table[7] + constant_table[0]; });
    REQUIRE(fetch(out) == 7);
    OK(cudaFree(managed));
}

struct BitFields {
    unsigned low : 3, middle : 7, high : 9;
};

SCENARIO(bit_fields_are_set_in_fresh_memory) {
    Owned own;
    BitFields *packed = own.fresh<BitFields>(32);
    int *out = own.fresh(32);
    run<<<1, 32>>>(KERNEL {
        packed[T].low = 1;
        packed[T].middle = T;
        packed[T].high = 5;
    });
    run<<<1, 32>>>(KERNEL { out[T] = packed[T].low + packed[T].middle + packed[T].high; });
    REQUIRE(fetch(out + 2) == 8);
}

SCENARIO(last_pair_of_halves_is_half_written) { // only optimised
    Owned own;
    __half *in = own.fresh<__half>(2);
    float *out = own.fresh<float>(1);
    run<<<1, 1>>>(KERNEL { in[0] = __float2half(3); });
    run<<<1, 1>>>(KERNEL { *out = __low2float(__hadd2(*(__half2 *)in, *(__half2 *)in)); });
    REQUIRE(fetch(out) == 6);
}

SCENARIO(unwritten_half_of_a_pair_counts) {
    Owned own;
    __half *in = own.fresh<__half>(2);
    float *out = own.fresh<float>(1);
    run<<<1, 1>>>(KERNEL { in[0] = __float2half(3); });
    run<<<1, 1>>>(KERNEL { *out = __high2float(__hadd2(*(__half2 *)in, *(__half2 *)in)); }); // finds: uninitialized-device-read
}
