/* The launcher's end of the run's folder: see interposer/channel/protocol.h. */
#ifndef INTERPOSER_LAUNCHER_FOLDER_H
#define INTERPOSER_LAUNCHER_FOLDER_H

#include "interposer/channel/protocol.h"
#include "interposer/launcher/options.h"

typedef struct {
    char *path;
    RunFile *run;
    int log;
} Folder;

Folder *folder_create(const Options *options, const Report *report, GError **error);
/* Deletes it from the disk too. */
void folder_free(Folder *folder);
/* The environment for the program. Release it with g_free. */
char **folder_environment(const Folder *folder);
/* A copy of a board as it is now, or NULL when that number has none. */
Board *folder_read_board(const Folder *folder, uint32_t number);
/* Writes into the board of a process that waits for a verdict. */
void folder_answer(const Folder *folder, uint32_t number, uint32_t question, const char *verdict);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Folder, folder_free)

#endif
