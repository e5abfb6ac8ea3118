#pragma once

#include <vector>

// Replaces each sample by the mean of itself and its two neighbours. Beyond the ends the signal is zero.
std::vector<float> smooth(const std::vector<float> &signal);
