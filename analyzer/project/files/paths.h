/* File names. Paths in this folder are absolute, free of "." and "..", and interned, so they compare by address and
 * are never freed. Symbolic links are left as the user wrote them. */
#ifndef ANALYZER_PROJECT_FILES_PATHS_H
#define ANALYZER_PROJECT_FILES_PATHS_H

#include "analyzer/text/strings.h"
#include "report/files.h"

typedef enum { FILE_OTHER, FILE_CUDA, FILE_CXX, FILE_C, FILE_CUDA_HEADER, FILE_HEADER } FileKind;

/* `name` as seen from `folder`, or from the working directory if that is NULL. */
const char *path_resolve(const char *folder, const char *name);
const char *path_folder(const char *path);
/* The same for all names of one file. */
const char *path_physical(const char *path);
bool path_is_within(const char *path, const char *folder);
/* Whether anything but a folder has this name. The answer is remembered. */
bool path_is_file(const char *path);
bool folder_has(const char *folder, const char *name);
/* The sorted names in a folder, or NULL with errno set. */
GPtrArray *folder_list(const char *folder);
/* Appends the paths that match a shell pattern below `folder`, the highest version first. */
void folder_glob(const char *folder, const char *pattern, GPtrArray *matches);

FileKind file_kind(const char *path);
bool file_is_source(const char *path);
bool file_is_header(const char *path);

#endif
