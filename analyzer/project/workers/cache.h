/* A folder of entries named by digest. An entry appears whole or not at all and carries a checksum, so any number of
 * one user's runs may share the folder, and a damaged entry is simply absent. Failing to write is no error. */
#ifndef ANALYZER_PROJECT_WORKERS_CACHE_H
#define ANALYZER_PROJECT_WORKERS_CACHE_H

#include <glib.h>
#include <stdbool.h>

typedef struct Cache Cache;

/* `folder` is NULL for the user's cache folder; if that cannot be written, the cache is temporary. So is one that
 * cannot be made private. */
Cache *cache_open(const char *folder, GError **error);
/* Removed when it is closed or the process dies. */
Cache *cache_open_temporary(GError **error);
/* Now and then, trims the cache to its limit. */
void cache_close(Cache *cache);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Cache, cache_close)

/* The interned key for a NULL-terminated list of strings. */
const char *cache_key(const char *const *parts);
/* NULL if there is no sound entry. */
GBytes *cache_get(const Cache *cache, const char *key, const char *kind);
void cache_put(const Cache *cache, const char *key, const char *kind, const void *data, size_t size);
/* Where the file of this key and kind lies, for those that libclang reads and writes itself. */
const char *cache_path(const Cache *cache, const char *key, const char *kind);
/* Removes the least recently used files until the rest fit in `limit` bytes. */
void cache_trim(const Cache *cache, guint64 limit);

#endif
