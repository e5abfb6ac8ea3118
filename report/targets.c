/* A file has two keys: its inode, which all its names share, and its entry in its folder, which it has before it
 * exists and keeps when it is replaced. */
#include "report/targets.h"

#include "report/content.h"
#include "report/error.h"
#include "report/files.h"
#include "report/write.h"

#include <stdint.h>

typedef struct {
    const char *role; /* of an output, its option */
    char path[];
} Use;

typedef struct {
    char *inode; /* NULL for a file that does not exist */
    char *entry; /* NULL if its folder does not */
} Keys;

struct Targets {
    GHashTable *inputs;  /* key -> Use */
    GHashTable *outputs; /* key -> Use */
    GHashTable *known;   /* the set of the inputs' paths */
    gint64 started;      /* in microseconds of the wall clock */
};

Targets *targets_new(void) {
    Targets targets = {g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
                       g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
                       g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL), g_get_real_time()};
    return g_memdup2(&targets, sizeof targets);
}

void targets_free(Targets *targets) {
    g_hash_table_unref(targets->inputs);
    g_hash_table_unref(targets->outputs);
    g_hash_table_unref(targets->known);
    g_free(targets);
}

static char *key_of(const char *path, const char *name) {
    struct stat status;
    return stat(path, &status) == 0
               ? g_strdup_printf("%jx:%jx/%s", (uintmax_t)status.st_dev, (uintmax_t)status.st_ino, name)
               : NULL;
}

static Keys keys_of(const char *path) {
    g_autofree char *folder = g_path_get_dirname(path);
    return (Keys){key_of(path, ""), key_of(folder, path_name(path))};
}

static void keys_clear(Keys *keys) {
    g_free(keys->inode);
    g_free(keys->entry);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Keys, keys_clear)

static void add_use(GHashTable *uses, const char *key, const char *path, const char *role) {
    if (!key)
        return;
    size_t size = strlen(path) + 1;
    Use *use = g_malloc(sizeof *use + size);
    use->role = role;
    memcpy(use->path, path, size);
    g_hash_table_insert(uses, g_strdup(key), use);
}

static const Use *find_use(GHashTable *uses, Keys keys) {
    const Use *use = keys.entry ? g_hash_table_lookup(uses, keys.entry) : NULL;
    if (use || !keys.inode || !(use = g_hash_table_lookup(uses, keys.inode)))
        return use;
    /* The number of a file that has gone is soon given to another. */
    g_autofree char *present = key_of(use->path, "");
    return g_strcmp0(present, keys.inode) == 0 ? use : NULL;
}

void targets_protect(Targets *targets, const char *path, const char *role) {
    if (!path || !g_hash_table_add(targets->known, g_strdup(path)))
        return;
    g_auto(Destination) destination = {0};
    g_auto(Keys) keys = keys_of(destination_find(&destination, path, NULL) ? destination.path : path);
    if (find_use(targets->inputs, keys))
        return;
    add_use(targets->inputs, keys.inode, path, role);
    add_use(targets->inputs, keys.entry, path, role);
}

/* A script may well mention its report, so a mention alone protects no earlier output. */
static void protect_mention(Targets *targets, const char *path, const char *role) {
    Content content = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? content_of(path) : CONTENT_EMPTY;
    if (content != CONTENT_EMPTY && content != CONTENT_OUTPUT)
        targets_protect(targets, path, role);
}

void targets_protect_words(Targets *targets, char *const *words, const char *role) {
    for (; *words; words++) {
        const char *word = *words, *value = strchr(word, '=');
        targets_protect(targets, word, role);
        if (value && !strchr(word, ' '))
            targets_protect(targets, value + 1, role);
        if (word[0] == '-' && word[1])
            protect_mention(targets, word + 2, role);
        g_auto(GStrv) parts = g_strsplit_set(word, " \t\n\"'=,:;<>|&()@", -1);
        for (char **part = parts; parts[0] && parts[1] && *part; part++)
            protect_mention(targets, *part, role);
    }
}

/* Why the file's contents must stay, or NULL. */
static const char *reason_to_keep(const Targets *targets, const char *option, const Destination *file) {
    switch (content_of(file->path)) {
    case CONTENT_BASELINE: return g_str_equal(option, BASELINE_OPTION) ? NULL : "a baseline";
    case CONTENT_PLACEHOLDER:
        return file_is_newer(&file->status, targets->started) ? "a file that the run wrote" : NULL;
    case CONTENT_FOREIGN: return "no earlier output. Is the option's file name missing? If not, remove the file first";
    default: return NULL;
    }
}

bool targets_claim(Targets *targets, const char *option, const char *path, GError **error) {
    g_auto(Destination) destination = {0};
    if (!destination_find(&destination, path, error))
        return false;
    if (destination.kind == DESTINATION_STREAM)
        return file_check_writable(path, error);
    g_auto(Keys) keys = keys_of(destination.path);
    const Use *input = find_use(targets->inputs, keys), *output = find_use(targets->outputs, keys);
    if (output && !(g_str_equal(output->role, option) && g_str_equal(output->path, path)))
        return REPORT_FAIL(error, "%s '%s' and %s '%s' are one file", output->role, output->path, option, path);
    const char *reason = input ? input->role : reason_to_keep(targets, option, &destination);
    if (reason)
        return REPORT_FAIL(error, "%s would overwrite '%s', which is %s", option, path, reason);
    add_use(targets->outputs, keys.inode, path, option);
    add_use(targets->outputs, keys.entry, path, option);
    return file_check_writable(path, error);
}
