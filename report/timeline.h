/* One call on cudaguard's timeline. */
#ifndef REPORT_TIMELINE_H
#define REPORT_TIMELINE_H

#include <glib.h>

typedef struct {
    guint64 time_ns;
    int process;
    int thread;
    int device;
    guint64 stream;
    const char *call;
} TimelineCall;

#endif
