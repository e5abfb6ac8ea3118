// The main function of a program of scenarios.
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
