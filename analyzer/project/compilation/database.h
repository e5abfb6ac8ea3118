/* compile_commands.json, as CMake, Bear and Meson write it. */
#ifndef ANALYZER_PROJECT_COMPILATION_DATABASE_H
#define ANALYZER_PROJECT_COMPILATION_DATABASE_H

#include "analyzer/project/compilation/flags.h"

typedef struct {
    const char *file;
    const char *folder;
    char **command;
} CompileCommand;

/* CompileCommands for the C, C++ and CUDA files. The array frees them. */
GPtrArray *database_parse(const char *text, size_t length, const char *path, GError **error);
/* `path` is the build folder, or the database itself. */
GPtrArray *database_read(const char *path, GError **error);

bool database_has_cuda(const GPtrArray *commands);

/* find_cuda.c: appends the commands that CMake's FindCUDA runs in a build folder, which it lists in no database. */
void find_cuda_add_commands(const char *build_folder, GPtrArray *commands);

#endif
