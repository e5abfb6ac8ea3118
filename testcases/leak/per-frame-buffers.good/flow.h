// Corrected form of: the per-frame release forgets one of the buffers (after https://github.com/MarianoJT88/PD-Flow/issues/7)
#pragma once
class SceneFlow {
public:
    void acquire(int pixels);
    void solve();
    void release();

private:
    int pixels_ = 0;
    float *colour_ = nullptr, *depth_ = nullptr, *motion_ = nullptr;
};
