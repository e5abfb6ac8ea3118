// conformance DEVICES runs the groups that are written for that many devices.
#include "conformance.cuh"

#include <map>
#include <string>
#include <sys/wait.h>
#include <unistd.h>

static auto &groups(int devices) {
    static std::map<int, std::map<std::string, void (*)()>> all;
    return all[devices];
}

int add_group(const char *name, int devices, void (*run)()) {
    groups(devices)[name] = run;
    return 0;
}

int main(int count, char **arguments) {
    setvbuf(stdout, nullptr, _IOLBF, 0);
    for (auto &[name, run] : groups(count > 1 ? atoi(arguments[1]) : 1)) {
        printf("[%s]\n", name.c_str());
        if (fork() == 0) {
            alarm(90);
            run();
            exit(0);
        }
        int status;
        wait(&status);
        if (status)
            printf("the process ended with wait status %d\n", status);
    }
}

#include "devices.cuh"
#include "driver.cuh"
#include "graphs.cuh"
#include "kernels.cuh"
#include "memory.cuh"
#include "streams.cuh"
#include "transfers.cuh"
#include "two_devices.cuh"
