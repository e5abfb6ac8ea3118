#include "interposer/common/statuses.h"

#include <stddef.h>
#include <string.h>

typedef struct {
    int status;
    const char *name;
} Status;

#define STATUS(name, number) {number, #name},

static const Status runtime_statuses[] = {
#include "runtime_statuses.def"
    {-1, NULL}};

static const Status driver_statuses[] = {
#include "driver_statuses.def"
    {-1, NULL}};

static const char *find_name(const Status *row, int status) {
    while (row->name && row->status != status)
        row++;
    return row->name;
}

static int find_status(const Status *row, const char *name) {
    while (row->name && strcmp(row->name, name) != 0)
        row++;
    return row->status;
}

const char *status_runtime_name(int status) {
    return find_name(runtime_statuses, status);
}

const char *status_driver_name(int status) {
    return find_name(driver_statuses, status);
}

int status_by_name(const char *name) {
    return find_status(name[0] == 'C' ? driver_statuses : runtime_statuses, name);
}
