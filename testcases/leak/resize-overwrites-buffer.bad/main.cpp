// Bug: growing a point cloud allocates over the previous buffer.
// lint-only
#include <vector>
#include "cloud.hpp"

int main() {
  std::vector<float> scan(3 * 4000, 1.0f);
  Cloud cloud;
  cloud.assign(scan.data(), 1000);
  cloud.assign(scan.data(), 4000);
  return 0;
}
