// Scenarios for the inside of kernels, in the form of ../scenarios. Those without findings check their own results, and
// also run on a GPU, as do those whose first line speaks of a card.
#pragma once

#include "../scenarios/scenario.cuh"

#include <cassert>
#include <cooperative_groups.h>
#include <cuda_fp16.h>

namespace cg = cooperative_groups;

template <typename Body> __global__ void run(Body body) { body(); }

#define KERNEL [=] __device__()
#define T (int)threadIdx.x
#define B (int)blockIdx.x
#define I (int)(blockIdx.x * blockDim.x + threadIdx.x)

// Device memory that lasts until the scenario ends.
struct Owned {
    std::vector<void *> blocks;
    ~Owned() {
        for (void *block : blocks)
            cudaFree(block);
    }
    template <typename Item = int> Item *fresh(size_t count) {
        OK(cudaMalloc(&blocks.emplace_back(), count * sizeof(Item)));
        return (Item *)blocks.back();
    }
    template <typename Item = int> Item *zeros(size_t count) {
        Item *items = fresh<Item>(count);
        OK(cudaMemset(items, 0, count * sizeof(Item)));
        OK(cudaDeviceSynchronize());
        return items;
    }
    int *counting(size_t count) {
        int *items = fresh(count);
        std::vector<int> values(count);
        for (size_t i = 0; i < count; i++)
            values[i] = (int)i;
        OK(cudaMemcpy(items, values.data(), count * sizeof(int), cudaMemcpyHostToDevice));
        OK(cudaDeviceSynchronize());
        return items;
    }
};

template <typename Item> Item fetch(const Item *item) {
    Item value;
    OK(cudaMemcpy(&value, item, sizeof value, cudaMemcpyDeviceToHost));
    return value;
}
