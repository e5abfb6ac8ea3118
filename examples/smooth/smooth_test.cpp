#include "smooth.h"

#include <cstdio>

int main() {
    std::vector<float> result = smooth(std::vector<float>(1000, 3));
    for (size_t i = 0; i < result.size(); i++) {
        float expected = i == 0 || i == result.size() - 1 ? 2 : 3;
        if (result[i] != expected) {
            std::printf("sample %zu is %g, not %g\n", i, result[i], expected);
            return 1;
        }
    }
}
