/* A file is replaced in one step by a twin, where a twin can be made. Where none can (the file has another name, an
 * owner or attributes that a new file does not get, or is a mount point), it is overwritten in place while a copy of
 * its old contents waits on disk. */
#include "report/write.h"

#include "report/error.h"
#include "report/files.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/limits.h>
#include <linux/magic.h>
#include <signal.h>
#include <sys/vfs.h>
#include <sys/xattr.h>
#include <unistd.h>

enum { MAX_LINKS = 40 };

typedef enum { REPLACED, NO_TWIN, NOT_WRITTEN } Replacement;

static bool cannot_write(const char *path, int cause, GError **error) {
    return REPORT_FAIL(error, "cannot write '%s': %s", path, g_strerror(cause));
}

/* N for a link /proc/PID/fd/N by any name, else -1. Opening such a link anew would forget the stream's position. */
static int descriptor_named(const char *link, const char *folder) {
    struct statfs system;
    guint64 number;
    bool is_descriptor = g_ascii_string_to_unsigned(path_name(link), 10, 0, G_MAXINT, &number, NULL) &&
                         statfs(folder, &system) == 0 && system.f_type == PROC_SUPER_MAGIC;
    return is_descriptor ? (int)number : -1;
}

/* Moves `path` along its links. Returns the number of the descriptor at which they end, or -1. */
static int follow_links(char **path) {
    for (int hops = 0; hops < MAX_LINKS; hops++) {
        g_autofree char *target = g_file_read_link(*path, NULL), *folder = g_path_get_dirname(*path);
        int descriptor = target ? descriptor_named(*path, folder) : -1;
        if (!target || descriptor >= 0)
            return descriptor;
        g_free(*path);
        *path = g_path_is_absolute(target) ? g_strdup(target) : g_build_filename(folder, target, NULL);
    }
    return -1;
}

bool file_is_open_as(const char *path, int descriptor) {
    struct stat named, opened;
    return stat(path, &named) == 0 && fstat(descriptor, &opened) == 0 && named.st_dev == opened.st_dev &&
           named.st_ino == opened.st_ino;
}

static bool is_for_writing(int descriptor) {
    return (fcntl(descriptor, F_GETFL) & O_ACCMODE) != O_RDONLY;
}

bool destination_find(Destination *destination, const char *path, GError **error) {
    *destination = (Destination){.kind = DESTINATION_NEW, .path = g_strdup(path), .descriptor = -1};
    bool exists = stat(path, &destination->status) == 0;
    if (!exists && (errno != ENOENT || !*path))
        return cannot_write(path, errno, error);
    if (exists && S_ISDIR(destination->status.st_mode))
        return cannot_write(path, EISDIR, error);
    int named = follow_links(&destination->path);
    if (!exists)
        return true;
    const int candidates[] = {named, STDOUT_FILENO, STDERR_FILENO};
    for (size_t i = 0; i < G_N_ELEMENTS(candidates) && destination->descriptor < 0; i++)
        if (file_is_open_as(path, candidates[i]) && is_for_writing(candidates[i]))
            destination->descriptor = candidates[i];
    if (destination->descriptor < 0 && file_is_open_as(path, named))
        return REPORT_FAIL(error, "cannot write '%s': it is open for reading only", path);
    bool is_stream = named >= 0 || destination->descriptor >= 0 || !S_ISREG(destination->status.st_mode);
    destination->kind = is_stream ? DESTINATION_STREAM : DESTINATION_FILE;
    return true;
}

void destination_clear(Destination *destination) {
    g_free(destination->path);
}

/* Creates a file in the folder of `path`, and sets `name`. */
static int create_beside(const char *path, int mode, char **name) {
    g_autofree char *folder = g_path_get_dirname(path);
    *name = g_build_filename(folder, ".cudalint-XXXXXX", NULL);
    return g_mkstemp_full(*name, O_WRONLY | O_CLOEXEC, mode);
}

bool file_check_writable(const char *path, GError **error) {
    g_auto(Destination) destination = {0};
    if (!destination_find(&destination, path, error))
        return false;
    if (destination.kind != DESTINATION_NEW)
        return destination.descriptor >= 0 || access(path, W_OK) == 0 || cannot_write(path, errno, error);
    g_autofree char *name = NULL;
    int probe = create_beside(destination.path, 0600, &name);
    if (probe < 0)
        return cannot_write(path, errno, error);
    close(probe);
    unlink(name);
    return true;
}

/* Makes these bytes all that the file holds, on disk. */
static bool fill(int file, const char *bytes, size_t size) {
    for (size_t done = 0; done < size;) {
        ssize_t written = pwrite(file, bytes + done, size - done, (off_t)done);
        if (written < 0)
            return false;
        done += (size_t)written;
    }
    return ftruncate(file, (off_t)size) == 0 && (fsync(file) == 0 || errno == EINVAL);
}

/* Access control lists and security labels are extended attributes too. */
static GString *extended_attributes(const char *path) {
    g_autofree char *names = g_malloc(XATTR_LIST_MAX), *value = g_malloc(XATTR_SIZE_MAX);
    GString *all = g_string_new(NULL);
    ssize_t length = listxattr(path, names, XATTR_LIST_MAX);
    for (const char *name = names; name < names + MAX(length, 0); name += strlen(name) + 1) {
        ssize_t size = getxattr(path, name, value, XATTR_SIZE_MAX);
        g_string_append_printf(all, "%s %zd ", name, size);
        g_string_append_len(all, value, MAX(size, 0));
    }
    return all;
}

static bool make_twin(int file, const char *name, const Destination *original) {
    const struct stat *status = &original->status;
    if (status->st_nlink != 1 || status->st_mode & (S_ISUID | S_ISGID) ||
        fchown(file, status->st_uid, status->st_gid) != 0 || fchmod(file, status->st_mode & ALLPERMS) != 0)
        return false;
    g_autoptr(GString) wanted = extended_attributes(original->path), given = extended_attributes(name);
    return g_string_equal(wanted, given);
}

/* Sets errno unless it succeeds. */
static Replacement replace(const Destination *destination, const GString *contents) {
    bool is_new = destination->kind == DESTINATION_NEW;
    g_autofree char *name = NULL;
    int file = create_beside(destination->path, is_new ? 0666 : 0600, &name);
    if (file < 0)
        return NO_TWIN;
    Replacement result = !is_new && !make_twin(file, name, destination) ? NO_TWIN
                         : !fill(file, contents->str, contents->len)    ? NOT_WRITTEN
                         : rename(name, destination->path) != 0         ? NO_TWIN
                                                                        : REPLACED;
    int cause = errno;
    close(file);
    if (result != REPLACED)
        unlink(name);
    errno = cause;
    return result;
}

/* The name of a private copy of the bytes in the folder of `path`; NULL with errno set if none could be made. */
static char *save_beside(const char *path, const char *bytes, size_t size) {
    g_autofree char *name = NULL;
    int file = create_beside(path, 0600, &name);
    if (file < 0)
        return NULL;
    bool is_saved = fill(file, bytes, size);
    int cause = errno;
    close(file);
    if (!is_saved)
        unlink(name);
    errno = cause;
    return is_saved ? g_steal_pointer(&name) : NULL;
}

static bool overwrite_open_file(int file, const char *path, const Destination *destination, const GString *contents,
                                GError **error) {
    g_autofree char *old = NULL, *elsewhere = g_build_filename(g_get_tmp_dir(), "file", NULL);
    size_t size;
    if (!g_file_get_contents(path, &old, &size, error))
        return false;
    g_autofree char *copy = save_beside(destination->path, old, size);
    if (!copy && !(copy = save_beside(elsewhere, old, size)))
        return cannot_write(path, errno, error);
    bool is_written = fill(file, contents->str, contents->len);
    int cause = errno;
    if (!is_written && !fill(file, old, size))
        return REPORT_FAIL(error, "cannot write '%s': %s; what it held is now in '%s'", path, g_strerror(cause), copy);
    if (destination->status.st_mode & (S_ISUID | S_ISGID)) /* a write clears these */
        fchmod(file, destination->status.st_mode & ALLPERMS);
    unlink(copy);
    return is_written || cannot_write(path, cause, error);
}

static bool rewrite(const char *path, const Destination *destination, const GString *contents, GError **error) {
    Replacement result = replace(destination, contents);
    if (result != NO_TWIN || destination->kind == DESTINATION_NEW)
        return result == REPLACED || cannot_write(path, errno, error);
    int file = open(path, O_WRONLY | O_CLOEXEC);
    if (file < 0)
        return cannot_write(path, errno, error);
    bool is_written = overwrite_open_file(file, path, destination, contents, error);
    close(file);
    return is_written;
}

/* Signals wait until the file is whole, and a limit on file sizes is an error like a full disk. */
static bool rewrite_undisturbed(const char *path, const Destination *destination, const GString *contents,
                                GError **error) {
    sigset_t all, mask;
    sigfillset(&all);
    sigdelset(&all, SIGXFSZ);
    sighandler_t on_size_limit = signal(SIGXFSZ, SIG_IGN);
    sigprocmask(SIG_BLOCK, &all, &mask);
    bool is_written = rewrite(path, destination, contents, error);
    sigprocmask(SIG_SETMASK, &mask, NULL);
    (void)signal(SIGXFSZ, on_size_limit);
    return is_written;
}

/* Appending keeps the lines whole when several ranks share a file. */
static FILE *open_for_adding(const char *path, const Destination *destination, GError **error) {
    int afresh = destination->kind == DESTINATION_STREAM ? 0 : O_CREAT | O_TRUNC;
    int file = destination->descriptor >= 0 ? fcntl(destination->descriptor, F_DUPFD_CLOEXEC, STDERR_FILENO + 1)
                                            : open(path, O_WRONLY | O_APPEND | O_NOCTTY | O_CLOEXEC | afresh, 0666);
    FILE *stream = file < 0 ? NULL : fdopen(file, "w");
    if (!stream)
        cannot_write(path, errno, error);
    return stream;
}

FILE *file_open_log(const char *path, GError **error) {
    g_auto(Destination) destination = {0};
    FILE *stream = destination_find(&destination, path, error) ? open_for_adding(path, &destination, error) : NULL;
    if (stream && destination.kind == DESTINATION_STREAM) /* others' output must not land inside a line */
        (void)setvbuf(stream, NULL, _IOLBF, 0);
    return stream;
}

bool stream_write(FILE *stream, const char *name, const GString *contents, GError **error) {
    bool written = fwrite(contents->str, 1, contents->len, stream) == contents->len && fflush(stream) == 0;
    return written || cannot_write(name, errno, error);
}

bool file_write(const char *path, const GString *contents, GError **error) {
    g_auto(Destination) destination = {0};
    if (!destination_find(&destination, path, error))
        return false;
    if (destination.kind != DESTINATION_STREAM)
        return rewrite_undisturbed(path, &destination, contents, error);
    FILE *stream = open_for_adding(path, &destination, error);
    if (!stream)
        return false;
    bool written = stream_write(stream, path, contents, error);
    return fclose(stream) == 0 ? written : written && cannot_write(path, errno, error);
}
