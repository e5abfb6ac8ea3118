// Corrected form of: the last element of a Thrust scan is read through the raw pointer
// lint-only
#include <cstdio>
#include <cstdlib>
#include <thrust/device_vector.h>
#include <thrust/scan.h>

class Adjacency {
public:
    explicit Adjacency(int vertices) : degree_(vertices, 3), offset_(vertices) {}
    void build() { thrust::inclusive_scan(degree_.begin(), degree_.end(), offset_.begin()); }
    const int *offsets() const { return thrust::raw_pointer_cast(offset_.data()); }
    int edges() const {
        return thrust::device_pointer_cast(offsets())[offset_.size() - 1];
    }

private:
    thrust::device_vector<int> degree_, offset_;
};

int main(int argc, char **argv) {
    const int vertices = argc > 1 ? std::atoi(argv[1]) : 500;
    if (vertices < 1) return 1;
    Adjacency graph(vertices);
    graph.build();
    std::printf("%d edges\n", graph.edges());
    return 0;
}
