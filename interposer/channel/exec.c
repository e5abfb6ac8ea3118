/* A child stays guarded even if it is given an environment of its own, as by `env -i` or a test runner. The C library's
 * ways to start a program do not go through each other's exported names, so each is replaced. These run between vfork
 * and exec, and use only the stack. */
#include "interposer/channel/environment.h"
#include "interposer/channel/mute.h"
#include "interposer/channel/run.h"
#include "interposer/common/export.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#define REPLACED(X) X(execve) X(execvpe) X(fexecve) X(posix_spawn) X(posix_spawnp) X(system) X(popen)
#define DECLARE(name) static __typeof__(name) *next_##name;
#define RESOLVE(name) next_##name = (__typeof__(name) *)dlsym(RTLD_NEXT, #name);
REPLACED(DECLARE)

__attribute__((constructor(101))) static void resolve(void) {
    KEEP_ERRNO;
    REPLACED(RESOLVE)
}

/* Another library's constructor may come before this one's. */
#define NEXT(name) (next_##name ? next_##name : (resolve(), next_##name))

/* None for a program that a cudaguard further down the tree is starting. */
static const char *additions_for(char *const *environment) {
    const char *theirs = environment_value(environment, RUN_VARIABLE);
    return run_file() && (!theirs || strcmp(theirs, run_folder()) == 0) ? run_file()->additions : "";
}

/* Another user cannot reach the launcher, and the record that is then lost says so. */
__attribute__((noinline)) static void announce_if_mute(Executable program) {
    KEEP_ERRNO;
    char path[PATH_MAX];
    if (run_file() && mute_find(program, path))
        run_announce(path, true);
    else if (run_file() && geteuid() != run_file()->user)
        run_announce(program.name, false);
}

#define PREPARE(extended, environment, ...)                                                                            \
    announce_if_mute((Executable){__VA_ARGS__});                                                                       \
    char *extended[environment_room(environment, additions_for(environment))];                                         \
    environment_extend(environment, additions_for(environment), extended)

VISIBLE int execve(const char *path, char *const arguments[], char *const environment[]) {
    PREPARE(extended, environment, AT_FDCWD, path, false);
    return NEXT(execve)(path, arguments, extended);
}

VISIBLE int execvpe(const char *file, char *const arguments[], char *const environment[]) {
    PREPARE(extended, environment, AT_FDCWD, file, true);
    return NEXT(execvpe)(file, arguments, extended);
}

VISIBLE int fexecve(int file, char *const arguments[], char *const environment[]) {
    PREPARE(extended, environment, file, "", false);
    return NEXT(fexecve)(file, arguments, extended);
}

/* Older C libraries lack it. */
VISIBLE int execveat(int folder, const char *path, char *const arguments[], char *const environment[], int flags) {
    PREPARE(extended, environment, folder, path, false);
    return (int)syscall(SYS_execveat, folder, path, arguments, extended, flags);
}

VISIBLE int posix_spawn(pid_t *child, const char *path, const posix_spawn_file_actions_t *actions,
                        const posix_spawnattr_t *attributes, char *const arguments[], char *const environment[]) {
    PREPARE(extended, environment, AT_FDCWD, path, false);
    return NEXT(posix_spawn)(child, path, actions, attributes, arguments, extended);
}

VISIBLE int posix_spawnp(pid_t *child, const char *file, const posix_spawn_file_actions_t *actions,
                         const posix_spawnattr_t *attributes, char *const arguments[], char *const environment[]) {
    PREPARE(extended, environment, AT_FDCWD, file, true);
    return NEXT(posix_spawnp)(child, file, actions, attributes, arguments, extended);
}

VISIBLE int execv(const char *path, char *const arguments[]) {
    return execve(path, arguments, environ);
}

VISIBLE int execvp(const char *file, char *const arguments[]) {
    return execvpe(file, arguments, environ);
}

typedef int Execute(const char *file, char *const arguments[], char *const environment[]);

static int execute_list(Execute *execute, const char *file, const char *first, va_list rest, bool ends_in_environment) {
    va_list counted;
    va_copy(counted, rest);
    size_t count = 1;
    for (const char *argument = first; argument; argument = va_arg(counted, const char *))
        count++;
    va_end(counted);
    char *arguments[count];
    for (size_t i = 0; i < count; i++)
        arguments[i] = i ? va_arg(rest, char *) : (char *)first;
    return execute(file, arguments, ends_in_environment ? va_arg(rest, char **) : environ);
}

#define DEFINE_WITH_LIST(name, execute, ends_in_environment)                                                           \
    VISIBLE int name(const char *file, const char *first, ...) {                                                       \
        va_list rest;                                                                                                  \
        va_start(rest, first);                                                                                         \
        int result = execute_list(execute, file, first, rest, ends_in_environment);                                    \
        va_end(rest);                                                                                                  \
        return result;                                                                                                 \
    }

DEFINE_WITH_LIST(execl, execve, false)
DEFINE_WITH_LIST(execlp, execvpe, false)
DEFINE_WITH_LIST(execle, execve, true)

/* These two take the program's own environment, which is not cudaguard's to change. */
static void check_own_environment(const char *function) {
    const char *preloaded = getenv("LD_PRELOAD");
    if (run_file() && !(getenv(RUN_VARIABLE) && preloaded && strstr(preloaded, GUARD_LIBRARY)))
        channel_gap("a command that %s started with %s() after it had removed LD_PRELOAD or " RUN_VARIABLE
                    " from its environment",
                    program_invocation_short_name, function);
}

VISIBLE int system(const char *command) {
    check_own_environment("system");
    return NEXT(system)(command);
}

VISIBLE FILE *popen(const char *command, const char *mode) {
    check_own_environment("popen");
    return NEXT(popen)(command, mode);
}
