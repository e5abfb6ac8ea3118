__device__ int global_table[8] = {1, 2, 3};
__constant__ int constant_table[8];

SCENARIO(past_a_variable) {
    Owned own;
    int *out = own.fresh(9);
    run<<<1, 9>>>(KERNEL { out[T] = global_table[T]; }); // finds: kernel-out-of-bounds
}

SCENARIO(past_a_constant) {
    Owned own;
    int *out = own.fresh(9);
    run<<<1, 9>>>(KERNEL { out[T] = constant_table[T]; }); // finds: kernel-out-of-bounds
}

SCENARIO(past_memory_behind_a_loaded_pointer) {
    Owned own;
    int *row = own.zeros(64), *next = own.zeros(64), **rows = own.fresh<int *>(1);
    OK(cudaMemcpy(rows, &row, sizeof row, cudaMemcpyHostToDevice));
    run<<<1, 32>>>(KERNEL { rows[0][128 + T] = 1; }); // finds: kernel-out-of-bounds
    REQUIRE(fetch(next) == 0);
}

SCENARIO(past_managed_memory_of_whole_pages) {
    int *first, *second;
    OK(cudaMallocManaged(&first, 4096));
    OK(cudaMallocManaged(&second, 4096));
    run<<<1, 32>>>(KERNEL { first[1000 + T] = 1; }); // finds: kernel-out-of-bounds
    OK(cudaFree(first));
    OK(cudaFree(second));
}

SCENARIO(half_of_a_wide_access_is_outside) {
    Owned own;
    int *values = own.fresh(6);
    run<<<1, 2>>>(KERNEL { ((int4 *)values)[T] = int4{}; }); // finds: kernel-out-of-bounds
}

SCENARIO(from_one_local_array_into_another) {
    Owned own;
    int *in = own.counting(32), *out = own.fresh(32);
    run<<<1, 9>>>(KERNEL {
        int first[8], second[8];
        for (int i = 0; i < 8; i++)
            first[i] = i * T, second[i] = i + T;
        out[T] = first[in[T]]; // finds: kernel-out-of-bounds
        out[T] += second[in[T]]; // finds: kernel-out-of-bounds
    });
}

SCENARIO(past_a_kernels_own_allocation) {
    Owned own;
    int *out = own.fresh(1);
    run<<<1, 1>>>(KERNEL {
        volatile int *values = (int *)malloc(16);
        values[4 + T] = 1; // finds: kernel-out-of-bounds
        *out = 0;
        free((void *)values);
    });
}

SCENARIO(atomic_past_the_bins) {
    Owned own;
    int *bins = own.zeros(16);
    run<<<1, 32>>>(KERNEL { atomicAdd(&bins[T % 17], 1); }); // finds: kernel-out-of-bounds
}

SCENARIO(double_after_an_odd_number_of_floats) { // and its statuses are held to a card
    Owned own;
    double *out = own.fresh<double>(1);
    int floats = 3;
    run<<<1, 1, 64>>>(KERNEL {
        extern __shared__ float room[];
        *(volatile double *)(room + floats) = 1; // finds: misaligned-pointer
        *out = 0;
    });
    REQUIRE(cudaDeviceSynchronize() == cudaErrorMisalignedAddress);
}

SCENARIO(pointers_that_lie_outside_on_purpose) {
    Owned own;
    int *before = own.zeros(1 << 16), *values = own.counting(64), *from_one = values - 1, *end = values + 64;
    int *shifted = values - (1 << 15), *out = own.fresh(64);
    run<<<1, 64>>>(KERNEL { out[T] = from_one[T + 1] + end[-1 - T] + shifted[(1 << 15) + T] + before[0]; });
    REQUIRE(fetch(out + 5) == 68);
}

SCENARIO(one_instruction_reaches_several_objects) {
    Owned own;
    int *odd = own.counting(32), *even = own.zeros(32), *out = own.fresh(32);
    run<<<1, 32>>>(KERNEL {
        __shared__ int near[32];
        near[T] = 100;
        const int *volatile source = T % 3 == 0 ? near : T % 2 ? odd : even;
        out[T] = source[T];
    });
    REQUIRE(fetch(out + 3) == 100 && fetch(out + 5) == 5 && fetch(out + 4) == 0);
}

SCENARIO(both_ends_of_a_vast_allocation) {
    Owned own;
    size_t count = (size_t)10 << 30;
    int *values = own.fresh(count), *out = own.fresh(32);
    run<<<1, 32>>>(KERNEL { values[T % 2 ? count - 1 - T : T] = T; });
    run<<<1, 32>>>(KERNEL { out[T] = values[T % 2 ? count - 1 - T : T] + 1; });
    REQUIRE(fetch(out + 7) == 8);
}
