/* What allocations, streams and events have in common: a place in a map, an owner, and the calls that began and ended
 * their life. A released resource stays in its map, to explain a later use, until its address is handed out again or
 * thousands of others have been released. */
#ifndef INTERPOSER_STATE_RESOURCE_H
#define INTERPOSER_STATE_RESOURCE_H

#include "interposer/channel/channel.h"
#include "interposer/state/range_map.h"

enum { ANY_DEVICE = -1 };

typedef enum {
    RESOURCE_MEMORY,
    RESOURCE_STREAM,
    RESOURCE_EVENT,
    RESOURCE_GRAPH,
    RESOURCE_TEXTURE,
    RESOURCE_SURFACE,
    RESOURCE_CONTEXT
} ResourceKind;

typedef struct {
    Range range;                 /* a handle is a range of one byte */
    const ApiFunction *creator;  /* NULL if it was not seen being made */
    const ApiFunction *releaser; /* NULL while it lives */
    StackId created, released;
    uint32_t context;    /* tells apart the contexts that the program made; 0 for a primary one */
    uint16_t grave;      /* its place among the released, plus one */
    uint16_t unselected; /* see Unselected: set if its thread had not selected a device */
    int16_t device;
    uint8_t kind;         /* a ResourceKind */
    bool overwritten : 1; /* the variable that held it received another, and it has not been used since */
    bool escaped : 1;     /* a copy of it went to memory that the host cannot search */
    bool unfound : 1;     /* the search at exit has seen no pointer to it */
    bool blamed : 1;      /* a finding already explains why it was not released, or was too early */
} Resource;

/* Where a function returns what it creates, from 1. */
static inline int result_argument(const ApiFunction *creator) {
    return creator->action == API_END_CAPTURE ? 2 : 1;
}

enum { GRAVES = 4096 };

typedef struct {
    Resource *graves[GRAVES];
    unsigned next;
} Graveyard;

/* Returns the resource whose place this one takes, which the caller forgets, or NULL. */
Resource *graveyard_bury(Graveyard *yard, Resource *resource);
void graveyard_remove(Graveyard *yard, Resource *resource);

#endif
