SCENARIO(mask_leaves_out_the_caller) {
    Owned own;
    int *out = own.fresh(32);
    run<<<1, 32>>>(KERNEL { out[T] = __ballot_sync(0xffff, T % 2); }); // finds: divergent-barrier
}

SCENARIO(syncwarp_in_a_branch_before_a_barrier) {
    Owned own;
    int *out = own.fresh(32);
    run<<<1, 32>>>(KERNEL {
        if (T < 8)
            __syncwarp(); // finds: divergent-barrier
        __syncthreads();
        out[T] = T;
    });
}

SCENARIO(barrier_counts_more_threads_than_come) {
    run<<<1, 96>>>(KERNEL {
        if (T < 32)
            asm volatile("bar.sync 1, 64;");
        else
            asm volatile("bar.sync 2, 96;"); // finds: divergent-barrier
    });
}

SCENARIO(loop_with_a_barrier_runs_unevenly) {
    Owned own;
    int *out = own.zeros(64);
    run<<<1, 64>>>(KERNEL {
#pragma unroll 1
        for (int i = T; i < 96; i += 64) {
            out[T] += i;
            __syncthreads();
        }
        __syncthreads(); // finds: divergent-barrier
        out[T] += 1;
    });
}

SCENARIO(exited_lanes_hold_nothing_up) {
    Owned own;
    int *out = own.fresh(64);
    run<<<1, 50>>>(KERNEL {
        if (T % 4 == 3)
            return;
        int votes = __popc(__ballot_sync(~0u, true));
        out[T] = votes + __syncthreads_count(T < 8);
    });
    REQUIRE(fetch(out) == 30 && fetch(out + 32) == 20);
}
