#include "scenario.cuh"

#include <map>
#include <string>

static auto &scenarios() {
    static std::map<std::string, void (*)()> all;
    return all;
}

int add_scenario(const char *name, void (*run)()) {
    scenarios()[name] = run;
    return 0;
}

int main(int, char **arguments) { scenarios().at(arguments[1])(); }

#include "callbacks.cuh"
#include "memory.cuh"
#include "process.cuh"
#include "streams.cuh"

#include "facts.cuh"
#include "spellings.cuh"
