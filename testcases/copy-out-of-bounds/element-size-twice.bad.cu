// Bug: a caller passes bytes to a helper that multiplies by the element size (after https://github.com/proteneer/timemachine/pull/664)
// lint-only
#include <numeric>
#include <vector>
#include <stdexcept>

inline void expect_ok(cudaError_t result) {
    if (result) throw std::runtime_error(cudaGetErrorName(result));
}

template <typename T> void upload_new(T **buffer, const T *source, size_t count) {
    expect_ok(cudaMalloc(buffer, count * sizeof(**buffer)));  // allow: suspicious-size
    expect_ok(cudaMemcpy(*buffer, source, count * sizeof(**buffer), cudaMemcpyHostToDevice));  // expect: copy-out-of-bounds  // allow: suspicious-size
}

struct NeighbourList {
    unsigned *rows = nullptr;
    void rebuild(int atoms) {
        std::vector<unsigned> order(atoms);
        std::iota(order.begin(), order.end(), 0u);
        upload_new(&rows, order.data(), atoms * sizeof(unsigned));  // allow: suspicious-size
    }
};

int main(int argc, char **argv) {
    NeighbourList list;
    list.rebuild(argc > 1 ? atoi(argv[1]) : 2300);
    expect_ok(cudaFree(list.rows));
}
