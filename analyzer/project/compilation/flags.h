/* A compiler's command line, reduced to what decides how a file reads. nvcc, clang and gcc are understood. Only known
 * flags are kept, so that nothing in a command can make libclang fail, write a file or load a plugin. */
#ifndef ANALYZER_PROJECT_COMPILATION_FLAGS_H
#define ANALYZER_PROJECT_COMPILATION_FLAGS_H

#include <glib.h>
#include <stdbool.h>

/* The arrays hold interned strings. */
typedef struct {
    const char *language;     /* "cuda", "c++", "c", or NULL for what the file suggests */
    const char *cxx_standard; /* the whole flag, or NULL */
    const char *c_standard;
    GPtrArray *quote_folders;   /* -iquote */
    GPtrArray *user_folders;    /* -I */
    GPtrArray *system_folders;  /* -isystem */
    GPtrArray *macros;          /* whole -D and -U flags, in order */
    GPtrArray *forced_includes; /* -include */
    GPtrArray *dialect;         /* such as -fms-extensions */
    GPtrArray *compiler_macros; /* what other flags make the compiler define: _NAME or _NAME=VALUE */
    GPtrArray *settled_macros;  /* the names that the user, and not the build, defined or undefined */
    const char *nvcc;           /* the compiler, if it is nvcc */
    const char *problem;        /* an options file that could not be read, or NULL */
} Flags;

Flags *flags_new(void);
Flags *flags_copy(const Flags *flags);
void flags_free(Flags *flags);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Flags, flags_free)

/* Splits a command or an options file as a shell would, with no expansion. NULL if a quote is not closed. */
char **flags_split(const char *text);
/* Adds a whole command, the compiler's name first. Relative paths start from `folder`. */
void flags_add_command(Flags *flags, char *const *command, const char *folder);
/* Adds the user's flags, without a compiler's name, in any of the compilers' spellings. */
void flags_add_arguments(Flags *flags, char *const *arguments, const char *folder);
/* Does nothing if the flags name that macro already. */
void flags_add_compiler_macro(Flags *flags, const char *definition);
/* The same for flags that read a file alike. Interned. */
const char *flags_identity(const Flags *flags);
/* Whether a -D or -U names this macro. */
bool flags_mention_macro(const Flags *flags, const char *name);
/* In clang's words, NULL-terminated. `language` must be set. */
GPtrArray *flags_to_arguments(const Flags *flags);

#endif
