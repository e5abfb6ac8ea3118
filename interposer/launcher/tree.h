/* The launcher's descendants, as /proc shows them. */
#ifndef INTERPOSER_LAUNCHER_TREE_H
#define INTERPOSER_LAUNCHER_TREE_H

#include <glib.h>
#include <stdbool.h>

typedef struct {
    int id;
    char name[32];
} Descendant;

/* Of Descendant: those that have not ended. */
GArray *tree_list(void);
const Descendant *tree_find(const GArray *tree, int id);
void tree_signal(int signal);
/* The ids of a process's threads, as an array of int. */
GArray *tree_threads(int process);
/* Whether the process has loaded CUDA and reports to no launcher. */
bool tree_uses_cuda_unguarded(int process);

#endif
