SCENARIO(tile_is_loaded_again_without_a_barrier) {
    Owned own;
    int *in = own.counting(1024), *out = own.fresh(64), tiles = 16;
    run<<<1, 64>>>(KERNEL {
        __shared__ int tile[64];
        int sum = 0;
#pragma unroll 1
        for (int i = 0; i < tiles; i++) {
            tile[T] = in[64 * i + T]; // finds: kernel-race
            __syncthreads();
            sum += tile[63 - T];
        }
        out[T] = sum;
    });
}

SCENARIO(lanes_exchange_without_syncwarp) {
    Owned own;
    int *out = own.fresh(32);
    run<<<1, 32>>>(KERNEL {
        __shared__ int stage[32];
        stage[T] = T;
        out[T] = stage[T ^ 1]; // finds: kernel-race
    });
}

SCENARIO(counter_is_cleared_without_a_barrier) {
    Owned own;
    int *out = own.fresh(64);
    run<<<1, 64>>>(KERNEL {
        __shared__ int count;
        if (T == 0)
            count = 0;
        out[atomicAdd(&count, 1)] = T; // finds: kernel-race
    });
}

SCENARIO(sum_is_read_without_a_barrier) {
    Owned own;
    int *out = own.fresh(1);
    run<<<1, 64>>>(KERNEL {
        __shared__ int sum;
        if (T == 0)
            sum = 0;
        __syncthreads();
        atomicAdd(&sum, T);
        if (T == 0)
            *out = sum; // finds: kernel-race
    });
}

SCENARIO(shift_in_place) {
    Owned own;
    int *values = own.counting(65);
    run<<<1, 64>>>(KERNEL { values[T] = values[T + 1] + values[T]; }); // finds: kernel-race
}

SCENARIO(syncthreads_does_not_order_blocks) {
    Owned own;
    int *values = own.zeros(128), *out = own.fresh(128);
    run<<<2, 64>>>(KERNEL {
        values[I] = I + 1;
        __threadfence();
        __syncthreads();
        out[I] = values[I ^ 1] + (B ? values[T] : 0); // finds: kernel-race
    });
}

SCENARIO(first_and_last_of_many_blocks) {
    Owned own;
    int *values = own.fresh(1 << 22);
    run<<<1 << 14, 256>>>(KERNEL { values[I == (1 << 22) - 1 ? 0 : I] = I + 1; }); // finds: kernel-race
}

SCENARIO(two_threads_write_one_byte) {
    Owned own;
    char *bytes = own.zeros<char>(32);
    run<<<1, 32>>>(KERNEL { bytes[T / 2] = (char)(T + 1); }); // finds: kernel-race
}

SCENARIO(neighbours_share_words_but_no_bytes) {
    Owned own;
    char *bytes = own.zeros<char>(99);
    run<<<3, 33>>>(KERNEL { bytes[I] += (char)I; });
    REQUIRE(fetch(bytes + 34) == 34);
}

SCENARIO(syncwarp_and_volatile_order_lanes) {
    Owned own;
    int *out = own.fresh(32);
    run<<<1, 32>>>(KERNEL {
        __shared__ int stage[32];
        __shared__ volatile int old_style[64];
        stage[T] = T;
        __syncwarp();
        int other = stage[T ^ 1];
        __syncwarp();
        stage[T] = 0;
        old_style[T] = old_style[32 + T] = 5;
        out[T] = other + stage[T] + old_style[T + 1];
    });
    REQUIRE(fetch(out + 2) == 8);
}

SCENARIO(all_threads_store_one_value_and_use_it) {
    Owned own;
    int *flag = own.fresh(1), *out = own.fresh(1 << 20), value = 3;
    run<<<1 << 12, 256>>>(KERNEL {
        __shared__ int copy;
        copy = value;
        *flag = value;
        asm volatile("" ::: "memory");
        out[I] = copy + *flag;
    });
    REQUIRE(fetch(out + 77777) == 6);
}

SCENARIO(lock_guards_a_plain_sum) {
    Owned own;
    int *state = own.zeros(2);
    run<<<8, 64>>>(KERNEL {
        while (atomicCAS(state, 0, 1) != 0)
            continue;
        __threadfence();
        state[1] += 1;
        __threadfence();
        atomicExch(state, 0);
    });
    REQUIRE(fetch(state + 1) == 512);
}

SCENARIO(a_look_before_an_atomic) {
    Owned own;
    int *state = own.zeros(2);
    run<<<4, 64>>>(KERNEL {
        if (state[0] < 1000)
            atomicAdd(&state[0], 1);
        if (state[1] < I)
            atomicMax(&state[1], I);
    });
    REQUIRE(fetch(state) == 256 && fetch(state + 1) == 255);
}

SCENARIO(named_barriers_hand_a_buffer_over) {
    Owned own;
    int *out = own.fresh(32);
    run<<<1, 64>>>(KERNEL {
        __shared__ int buffer[32];
        int sum = 0;
        for (int round = 1; round <= 4; round++) {
            if (T < 32) {
                buffer[T] = round;
                asm volatile("bar.arrive 1, 64; bar.sync 2, 64;" ::: "memory");
            } else {
                asm volatile("bar.sync 1, 64;" ::: "memory");
                sum += buffer[63 - T];
                asm volatile("bar.arrive 2, 64;" ::: "memory");
            }
        }
        if (T >= 32)
            out[T - 32] = sum;
    });
    REQUIRE(fetch(out + 9) == 10);
}

SCENARIO(many_blocks_overrun_and_race) {
    Owned own;
    int *values = own.zeros(1 << 22), *sums = own.zeros(1 << 13);
    run<<<1 << 14, 256>>>(KERNEL {
        if (T == 0 && B > 5000)
            sums[B / 2] += B; // finds: kernel-race
        values[I + 3000] = 1; // finds: kernel-out-of-bounds
    });
}

// A card's warps run side by side, so it gives what the author meant. The finding must not come with a wrong result.
template <typename Word> void broadcast_without_a_second_barrier() {
    Owned own;
    int *out = own.fresh(300 * 128), rounds = 5;
    run<<<300, 128>>>(KERNEL {
        __shared__ Word chosen;
        int sum = 0;
#pragma unroll 1
        for (int round = 1; round <= rounds; round++) {
            if (T == 0)
                chosen = round;
            __syncthreads();
            sum += chosen;
        }
        out[I] = sum;
    });
    REQUIRE(fetch(out + 127) == 15 && fetch(out + 300 * 128 - 1) == 15);
}

SCENARIO(race_that_a_card_survives) { // and is left to a test of its own
    broadcast_without_a_second_barrier<int>();
}

SCENARIO(volatile_race_that_a_card_survives) { // and is left to a test of its own
    broadcast_without_a_second_barrier<volatile int>();
}

SCENARIO(blocks_write_the_same_bytes) {
    Owned own;
    char *bytes = own.zeros<char>(128);
    run<<<2, 64>>>(KERNEL { bytes[32 * B + T] = 1 + B; }); // finds: kernel-race
}

SCENARIO(blocks_write_bytes_and_halves_side_by_side_or_alike) {
    Owned own;
    char *bytes = own.fresh<char>(256);
    short *halves = own.zeros<short>(64);
    run<<<4, 64>>>(KERNEL { bytes[I] = I, halves[T] = -T; });
    REQUIRE(fetch(bytes + 101) == 101 && fetch(halves + 33) == -33);
}

SCENARIO(maximum_is_cleared_by_the_first_block) {
    Owned own;
    int *most = own.counting(2) + 1;
    run<<<4, 32>>>(KERNEL {
        if (I == 0)
            *most = -1;
        __syncthreads();
        atomicMax(most, I); // finds: kernel-race
    });
}

SCENARIO(maximum_of_the_grid_is_read_after_a_barrier) {
    Owned own;
    int *most = own.zeros(2), *out = own.fresh(128);
    run<<<4, 32>>>(KERNEL {
        atomicMax(&most[T % 2], I);
        __syncthreads();
        out[I] = most[T % 2]; // finds: kernel-race
    });
}

SCENARIO(distances_are_read_while_others_lower_them) {
    Owned own;
    int *distances = own.counting(64);
    run<<<2, 32>>>(KERNEL { atomicMin(&distances[63 - I], distances[I] + 100); });
    REQUIRE(fetch(distances + 9) == 9);
}

// As libcu++ and PyTorch do it, by a swap of the word around the byte.
static __device__ __forceinline__ void count_in_a_byte(unsigned char *byte, bool subtracts) {
    size_t place = (size_t)byte & 3, shift = 8 * place;
    unsigned *word = subtracts ? (unsigned *)(byte - place) : (unsigned *)((size_t)byte & ~(size_t)3);
    for (unsigned seen = *word, old = ~seen; seen != old;) {
        old = seen;
        seen = atomicCAS(word, old, (old & ~(255u << shift)) | (((old >> shift) + 1) & 255) << shift);
    }
}

SCENARIO(bytes_are_counted_beside_unwritten_foreign_and_absent_ones) { // only optimised
    Owned own;
    unsigned char *bytes = own.fresh<unsigned char>(6);
    OK(cudaMemset(bytes + 3, 0, 2));
    run<<<1, 96>>>(KERNEL {
        if (T < 32)
            count_in_a_byte(bytes + 3, true);
        else if (T < 64)
            count_in_a_byte(bytes + 4, false);
        else if (T == 64)
            bytes[5] = 7;
    });
    REQUIRE(fetch(bytes + 3) == 32 && fetch(bytes + 4) == 32 && fetch(bytes + 5) == 7);
}
