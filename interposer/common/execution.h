/* What is seen while a kernel is executed. The engine fills these in and the guard judges them; the simulator, which
 * runs the engine, passes them on. */
#ifndef INTERPOSER_COMMON_EXECUTION_H
#define INTERPOSER_COMMON_EXECUTION_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum {
    INCIDENT_OUT_OF_BOUNDS,
    INCIDENT_MISALIGNED,
    INCIDENT_STRAY_ACCESS,    /* to no memory that the device can reach */
    INCIDENT_ABSENT_TEXTURE,  /* or surface: `address` is its handle */
    INCIDENT_UNWRITTEN,       /* `other` is where the value counts, and `text` says how */
    INCIDENT_RACE,            /* with `other` */
    INCIDENT_COPY_IN_FLIGHT,  /* to what is read: `other` began it */
    INCIDENT_BARRIERS_DIFFER, /* `other` waits at another */
    INCIDENT_LANE_ABSENT,     /* `other` is a lane that the mask names, and where it waits instead */
    INCIDENT_CALLER_UNNAMED,
    INCIDENT_DEADLOCK,
    INCIDENT_FAULT,       /* any other, as `text` says */
    INCIDENT_UNSUPPORTED, /* `text` is what the engine lacks */
} IncidentKind;

typedef enum {
    DEED_READS,
    DEED_WRITES,
    DEED_UPDATES, /* atomically */
    DEED_COUNT,
    /* Only in a footprint, and of a whole object: it was used as a flag is, by which work can wait for other work. */
    DEED_POLLS = DEED_COUNT,
    DEED_SIGNALS,
} Deed;

typedef enum { AREA_GLOBAL, AREA_CONSTANT, AREA_PARAMETERS, AREA_SHARED, AREA_DYNAMIC_SHARED, AREA_LOCAL } Area;

enum { INCIDENT_FRAME_BYTES = 3000, INCIDENT_TEXT_BYTES = 400 };

/* A thread of a kernel, at an instruction. */
typedef struct {
    /* A line for each frame, innermost first: the line, the column, the mangled function and the file, with a tab after
     * each but the last. Empty for code without line information. */
    char frames[INCIDENT_FRAME_BYTES];
    unsigned block[3], thread[3];
    Deed deed;
} Actor;

typedef struct {
    IncidentKind kind;
    Actor actor, other;
    uint64_t address; /* or a mask of lanes */
    unsigned bytes;
    struct {
        Area area;
        uint64_t start, size;
        char symbol[INCIDENT_TEXT_BYTES]; /* mangled; empty unless it is a variable */
    } object;
    char text[INCIDENT_TEXT_BYTES];
    bool is_within_warp; /* both actors are of one warp */
    bool is_fatal;       /* it ended the kernel */
} Incident;

/* Bytes of global memory that a launch has touched, all in one allocation. */
typedef struct {
    uint64_t start, end;
    Deed deed;
} Stretch;

typedef struct {
    Stretch *stretches;
    size_t count;
} WorkFootprint;

/* Where a piece of work stands in a launched graph. All zero outside one. */
typedef struct {
    uint64_t serial;    /* counts the nodes of all launches */
    uint64_t unordered; /* a bit for each of the 64 nodes before it that it does not depend on, the nearest lowest */
    uint32_t origin;    /* what the observer gave for the call that made the node */
} GraphPlace;

#endif
