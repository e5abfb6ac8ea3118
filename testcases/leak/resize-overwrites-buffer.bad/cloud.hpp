#pragma once
#include <cstddef>

class Cloud {
 public:
  Cloud() = default;
  Cloud(const Cloud &) = delete;
  ~Cloud();
  void assign(const float *xyz, std::size_t points);

 private:
  float *xyz_ = nullptr;
  std::size_t capacity_ = 0;
};
