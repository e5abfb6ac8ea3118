#include "analyzer/checks/checks.h"

#include "analyzer/engine/events/events.h"

#define CHECK(name) extern const Check name;
#include "analyzer/checks/checks.def"
#undef CHECK

const Check *const ALL_CHECKS[] = {
#define CHECK(name) &name,
#include "analyzer/checks/checks.def"
#undef CHECK
    NULL};
