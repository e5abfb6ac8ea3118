/* The files that were installed with cudalint. Each path is absolute and lives for ever. */
#ifndef ANALYZER_INSTALLATION_INSTALLATION_H
#define ANALYZER_INSTALLATION_INSTALLATION_H

/* clang's resource directory, whose include/ holds the compiler's own headers. */
const char *installation_clang_folder(void);
/* A prefix that may hold a toolkit: the one that cudalint was built with, or the environment that a wheel is in. */
const char *installation_cuda_prefix(void);

/* A wheel carries the standard headers. These are NULL if it is not a wheel, or the machine has its own. */
const char *installation_cxx_headers(void);
const char *installation_c_headers(void);

#endif
