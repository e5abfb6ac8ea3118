/* The headers of other libraries on this machine: PyTorch, MPI, Eigen and more. */
#ifndef ANALYZER_PROJECT_COMPILATION_LIBRARIES_H
#define ANALYZER_PROJECT_COMPILATION_LIBRARIES_H

/* The folder from which `name` can be included, or NULL. */
const char *library_find_include_folder(const char *name);

#endif
