// Multiplies a batch of small matrices by their vectors, each in managed memory of its own.
// The table of matrices is a local array: the kernel cannot read it, and cudaFree cannot release it.
#include "../../kernels/batched_matvec.cuh"
#include "../../kernels/check.cuh"

constexpr int kBatches = 24, kOrder = 3;

static void fill_table(float **table, int length) {
    for (int b = 0; b < kBatches; b++) {
        CHECK(cudaMallocManaged(&table[b], length * sizeof(float)));
        for (int i = 0; i < length; i++)
            table[b][i] = b;
    }
}

static void release_table(float **table) {
    for (int b = 0; b < kBatches; b++)
        CHECK(cudaFree(table[b]));
    CHECK(cudaFree(table)); // expect-lint: free-non-cuda-memory
}

int main() {
    float *matrices[kBatches], **vectors, **products;
    CHECK(cudaMallocManaged(&vectors, kBatches * sizeof(float *)));
    CHECK(cudaMallocManaged(&products, kBatches * sizeof(float *)));
    fill_table(matrices, kOrder * kOrder);
    fill_table(vectors, kOrder);
    fill_table(products, kOrder);

    batched_matvec<<<1, 32>>>(matrices, vectors, products, kOrder, kBatches); // expect: host-ptr-to-device
    CHECK(cudaGetLastError());
    CHECK(cudaDeviceSynchronize());

    int wrong = 0;
    for (int b = 0; b < kBatches; b++)
        for (int row = 0; row < kOrder; row++)
            wrong += products[b][row] != kOrder * b * b;

    release_table(products);
    release_table(vectors);
    release_table(matrices);
    std::printf("%d wrong products\n", wrong);
    return wrong == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
