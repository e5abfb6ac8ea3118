/* Programs that cannot load cudaguard's library, and so cannot speak for themselves: static ones, those of another
 * architecture, and those that gain privileges. Whoever starts one speaks for it. Safe between vfork and exec. */
#ifndef INTERPOSER_CHANNEL_MUTE_H
#define INTERPOSER_CHANNEL_MUTE_H

#include <limits.h>
#include <stdbool.h>

/* A program as an exec function is given it. An empty name stands for the file that `folder` is open on. */
typedef struct {
    int folder; /* or AT_FDCWD */
    const char *name;
    bool searches_path;
} Executable;

/* If it is mute, or is a script whose interpreter is, gives that file's absolute path. */
bool mute_find(Executable program, char path[PATH_MAX]);

#endif
