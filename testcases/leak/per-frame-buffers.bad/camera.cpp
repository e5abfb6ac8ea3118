// lint-only
#include "flow.h"
#include <string>

int main(int argc, char **argv) {
    const int frames = argc > 1 ? std::stoi(argv[1]) : 10;
    SceneFlow flow;
    for (int f = 0; f < frames; ++f) {
        flow.acquire(320 * 240);
        flow.solve();
        flow.release();
    }
}
