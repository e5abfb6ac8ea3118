#pragma once
#include <stddef.h>

struct Staging {
  float *data;
  bool pinned;
};

Staging staging_create(size_t count);
void staging_destroy(Staging staging);
