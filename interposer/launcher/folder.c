#include "interposer/launcher/folder.h"

#include "interposer/channel/environment.h"
#include "interposer/common/virtual_gpus.h"
#include "report/error.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/utsname.h>
#include <unistd.h>

#define SIMULATOR_LIBRARY "libcudaguard-simulate.so"

static int create_file(const Folder *folder, const char *name) {
    g_autofree char *path = g_build_filename(folder->path, name, NULL);
    return open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
}

static bool create_files(Folder *folder) {
    if (!g_mkdtemp(folder->path) || (folder->log = create_file(folder, LOG_FILE)) < 0)
        return false;
    int file = create_file(folder, RUN_FILE);
    if (file < 0)
        return false;
    void *run = (errno = posix_fallocate(file, 0, sizeof(RunFile)))
                    ? MAP_FAILED
                    : mmap(NULL, sizeof(RunFile), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    close(file);
    folder->run = run == MAP_FAILED ? NULL : run;
    return folder->run;
}

/* Inside another cudaguard, as when one wraps ctest and another each test, the machine is the one that it presents. */
static void inherit_machine(ChannelSettings *settings) {
    g_autofree char *path = g_build_filename(g_getenv(RUN_VARIABLE), RUN_FILE, NULL), *contents = NULL;
    size_t size;
    if (!g_file_get_contents(path, &contents, &size, NULL) || size != sizeof(RunFile))
        return;
    const ChannelSettings *outer = &((const RunFile *)contents)->settings;
    settings->skips_kernels |= !settings->simulate && outer->skips_kernels;
    settings->simulate |= outer->simulate;
    if (!settings->virtual_gpus) {
        settings->virtual_gpus = outer->virtual_gpus;
        settings->no_peer_access = outer->no_peer_access;
    }
}

static void write_settings(RunFile *run, const Options *options, const Report *report) {
    run->settings = (ChannelSettings){.active = true,
                                      .simulate = options->simulate,
                                      .skips_kernels = options->skip_kernels,
                                      .virtual_gpus = options->virtual_gpus,
                                      .no_peer_access = options->no_peer_access,
                                      .wants_calls = options->trace || report_wants_timeline(report),
                                      .disabled = report_disabled_rules(report)};
    inherit_machine(&run->settings);
    run->settings.no_cupti = options->no_cupti || run->settings.simulate;
    g_strlcpy(run->inject, options->inject ? options->inject : "", sizeof run->inject);
    run->launcher = getpid();
    run->user = geteuid();
    struct utsname system;
    uname(&system);
    g_strlcpy(run->host, system.nodename, sizeof run->host);
}

/* The loader splits LD_PRELOAD at spaces and colons, so a folder with those in its name is reached by a link. */
static char *find_libraries(const Folder *folder, GError **error) {
    g_autofree char *self = g_file_read_link("/proc/self/exe", error);
    if (!self)
        return NULL;
    g_autofree char *libraries = g_canonicalize_filename("../../lib/cudaguard", self);
    if (!strpbrk(libraries, " :"))
        return g_steal_pointer(&libraries);
    g_autofree char *link = g_build_filename(folder->path, "lib", NULL);
    if (strpbrk(link, " :") || symlink(libraries, link) != 0) {
        (void)REPORT_FAIL(error, "cannot preload from %s: set TMPDIR to a folder with no space or colon in its name",
                          libraries);
        return NULL;
    }
    return g_steal_pointer(&link);
}

static bool preload(GString *list, const char *libraries, const char *name, GError **error) {
    g_autofree char *path = g_build_filename(libraries, name, NULL);
    g_string_append_printf(list, "%s%s", list->len ? ":" : "", path);
    return access(path, R_OK) == 0 ||
           REPORT_FAIL(error, "cannot read %s, a part of cudaguard: %s", path, g_strerror(errno));
}

/* With these on LD_LIBRARY_PATH a program starts where no CUDA library is installed. They must be links, or the loader
 * would map a second simulator, and a wheel cannot hold links. */
static bool link_stand_ins(const Folder *folder, const char *libraries, GError **error) {
    static const char *const names[] = {"libcuda.so", "libcuda.so.1", "libcudart.so.12", "libcudart.so.13"};
    g_autofree char *simulator = g_build_filename(libraries, SIMULATOR_LIBRARY, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autofree char *link = g_build_filename(folder->path, names[i], NULL);
        if (symlink(simulator, link) != 0)
            return REPORT_FAIL(error, "cannot make the link %s: %s (set TMPDIR to another folder)", link,
                               g_strerror(errno));
    }
    return true;
}

G_GNUC_PRINTF(2, 3) static void add(GString *additions, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_string_append_vprintf(additions, format, arguments);
    va_end(arguments);
    g_string_append_c(additions, '\0');
}

static bool write_additions(Folder *folder, GError **error) {
    const ChannelSettings *settings = &folder->run->settings;
    const char *machine = settings->simulate       ? SIMULATOR_LIBRARY
                          : settings->virtual_gpus ? "libcudaguard-virtual.so"
                                                   : NULL;
    g_autofree char *libraries = find_libraries(folder, error);
    g_autoptr(GString) preloaded = g_string_new(NULL), additions = g_string_new(NULL);
    if (!libraries || !preload(preloaded, libraries, GUARD_LIBRARY, error) ||
        (machine && !preload(preloaded, libraries, machine, error)) ||
        (settings->simulate && !link_stand_ins(folder, libraries, error)))
        return false;
    add(additions, RUN_VARIABLE "=%s", folder->path);
    add(additions, ":LD_PRELOAD=%s", preloaded->str);
    add(additions, ":ASAN_OPTIONS=verify_asan_link_order=0");
    if (!settings->no_cupti)
        add(additions, INJECTION_VARIABLE "=%s/" GUARD_LIBRARY, libraries);
    if (settings->simulate)
        add(additions, ":LD_LIBRARY_PATH=%s", folder->path);
    if (settings->virtual_gpus)
        add(additions, VIRTUAL_GPUS_VARIABLE "=%d", settings->virtual_gpus);
    if (settings->no_peer_access)
        add(additions, NO_PEER_ACCESS_VARIABLE "=1");
    g_assert(additions->len < sizeof folder->run->additions); /* five paths at most */
    memcpy(folder->run->additions, additions->str, additions->len);
    return true;
}

Folder *folder_create(const Options *options, const Report *report, GError **error) {
    g_autoptr(Folder) folder = g_new0(Folder, 1);
    g_autofree char *temporary = g_canonicalize_filename(g_get_tmp_dir(), NULL);
    folder->path = g_build_filename(temporary, RUN_FOLDER_PREFIX "XXXXXX", NULL);
    folder->log = -1;
    if (!create_files(folder)) {
        (void)REPORT_FAIL(error, "cannot make temporary files in %s: %s (set TMPDIR to another folder)", temporary,
                          g_strerror(errno));
        return NULL;
    }
    write_settings(folder->run, options, report);
    return write_additions(folder, error) ? g_steal_pointer(&folder) : NULL;
}

void folder_free(Folder *folder) {
    g_autoptr(GDir) files = g_dir_open(folder->path, 0, NULL);
    for (const char *name; files && (name = g_dir_read_name(files));) {
        g_autofree char *path = g_build_filename(folder->path, name, NULL);
        unlink(path);
    }
    rmdir(folder->path);
    if (folder->run)
        munmap(folder->run, sizeof *folder->run);
    if (folder->log >= 0)
        close(folder->log);
    g_free(folder->path);
    g_free(folder);
}

char **folder_environment(const Folder *folder) {
    g_unsetenv(RUN_VARIABLE);
    g_unsetenv(VIRTUAL_GPUS_VARIABLE);
    g_unsetenv(NO_PEER_ACCESS_VARIABLE);
    const char *tool = g_getenv(INJECTION_VARIABLE);
    if (tool && strstr(tool, GUARD_LIBRARY))
        g_unsetenv(INJECTION_VARIABLE);
    char **environment = g_new(char *, environment_room(environ, folder->run->additions));
    environment_extend(environ, folder->run->additions, environment);
    return environment;
}

Board *folder_read_board(const Folder *folder, uint32_t number) {
    g_autofree char *path = g_strdup_printf("%s/%u", folder->path, number);
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return NULL;
    Board *board = aligned_alloc(_Alignof(Board), sizeof *board);
    if (board && (read(file, board, sizeof *board) != sizeof *board || board->process <= 0))
        g_clear_pointer(&board, free);
    close(file);
    return board;
}

void folder_answer(const Folder *folder, uint32_t number, uint32_t question, const char *verdict) {
    g_autofree char *path = g_strdup_printf("%s/%u", folder->path, number),
                    *cut = g_strndup(verdict, VERDICT_BYTES - 1);
    int file = open(path, O_WRONLY | O_CLOEXEC);
    if (file < 0)
        return;
    if (pwrite(file, cut, strlen(cut) + 1, offsetof(Board, verdict)) < 0 ||
        pwrite(file, &question, sizeof question, offsetof(Board, answered)) < 0)
        folder->run->lost++;
    close(file);
}
