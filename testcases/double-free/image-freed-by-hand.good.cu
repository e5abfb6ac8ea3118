// Corrected form of: an image's pixels are freed by hand and again by its destructor (after https://github.com/NVIDIA/cuda-samples/pull/52)
// lint-only
#include <cstdio>
#include <cstdlib>

inline void check_rt(cudaError_t code) {
    if (code != cudaSuccess) {
        std::fprintf(stderr, "fatal: %s\n", cudaGetErrorString(code));
        std::abort();
    }
}

template <typename Pixel> class Image {
public:
    Image(int w, int h) : height_(h) { check_rt(cudaMallocPitch(&pixels_, &pitch_, w * sizeof(Pixel), h)); }
    Image(const Image &) = delete;
    virtual ~Image() { check_rt(cudaFree(pixels_)); }
    Pixel *data() { return pixels_; }
    void clear() { check_rt(cudaMemset2D(pixels_, pitch_, 0, pitch_, height_)); }

private:
    Pixel *pixels_ = nullptr;
    size_t pitch_ = 0;
    int height_;
};

struct Gray : Image<unsigned char> {
    using Image::Image;
};

int main(int argc, char **argv) {
    const int side = argc > 1 ? std::atoi(argv[1]) : 200;
    Gray edges(side, side);
    edges.clear();
    check_rt(cudaDeviceSynchronize());
    return 0;
}
