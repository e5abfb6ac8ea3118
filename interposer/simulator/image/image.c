/* A fat binary is a header and a row of entries, one for each architecture and format, each perhaps compressed. Of each
 * format this takes the one nearest to the simulated card. Code that was linked on the device side has a cubin only,
 * and a list of the fat binaries that went into it, which have the PTX. */
#include "interposer/simulator/image/image.h"

#include "interposer/simulator/machine/properties.h"

#include <dlfcn.h>
#include <elf.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define WRAPPER_MAGIC 0x466243b1u
#define FAT_BINARY_MAGIC 0xba55ed50u

enum { ENTRY_PTX = 1, ENTRY_CUBIN = 2, PACKED_BY_LZ4 = 0x2000, PACKED_BY_ZSTD = 0x8000 };

typedef struct {
    uint32_t magic, version;
    const void *fat_binary;
    const void *const *linked; /* in version 2, up to a null pointer */
} Wrapper;

typedef struct {
    uint32_t magic;
    uint16_t version, header_bytes;
    uint64_t entry_bytes;
} FatBinary;

typedef struct {
    uint16_t kind, version;
    uint32_t header_bytes;
    uint64_t payload_bytes;
    uint32_t packed_bytes, options_offset, code_version, architecture, name_offset, name_bytes;
    uint64_t flags, reserved, unpacked_bytes;
} Entry;

/* Loaded privately, so that they cannot displace a copy of either library that the program brings. */
static void *private_function(const char *library, const char *name) {
    void *handle = dlopen(library, RTLD_LAZY | RTLD_LOCAL);
    return handle ? dlsym(handle, name) : NULL;
}

static bool unpack(const Entry *entry, const char *payload, char *bytes, Image *image) {
    size_t size = entry->unpacked_bytes;
    if (entry->flags & PACKED_BY_ZSTD) {
        size_t (*zstd)(void *, size_t, const void *, size_t) = private_function("libzstd.so.1", "ZSTD_decompress");
        image->missing_library = zstd ? image->missing_library : "libzstd.so.1";
        return zstd && zstd(bytes, size, payload, entry->packed_bytes) <= size;
    }
    int (*lz4)(const char *, char *, int, int) = private_function("liblz4.so.1", "LZ4_decompress_safe");
    image->missing_library = lz4 ? image->missing_library : "liblz4.so.1";
    return lz4 && lz4(payload, bytes, (int)entry->packed_bytes, (int)size) >= 0;
}

static int distance_from_card(const Entry *entry) {
    int distance = CARD_ARCHITECTURE - (int)entry->architecture;
    return distance >= 0 ? distance : 100 - distance;
}

static const Entry *best_entry(const FatBinary *fat, int kind) {
    const char *next = (const char *)fat + fat->header_bytes, *end = next + fat->entry_bytes;
    const Entry *best = NULL;
    while (next + sizeof(Entry) <= end && ((const Entry *)next)->header_bytes >= sizeof(Entry)) {
        const Entry *entry = (const Entry *)next;
        if (entry->kind == kind && (!best || distance_from_card(entry) < distance_from_card(best)))
            best = entry;
        next += entry->header_bytes + entry->payload_bytes;
    }
    return best;
}

/* Followed by a zero byte. NULL if it cannot be unpacked. */
static char *read_entry(Image *image, const Entry *entry, size_t *size) {
    const char *payload = (const char *)entry + entry->header_bytes;
    bool is_packed = entry->flags & (PACKED_BY_LZ4 | PACKED_BY_ZSTD);
    *size = is_packed ? entry->unpacked_bytes : entry->payload_bytes;
    char *bytes = must_allocate(*size + 1);
    if (!is_packed)
        return memcpy(bytes, payload, *size);
    if (unpack(entry, payload, bytes, image))
        return bytes;
    free(bytes);
    return NULL;
}

static void take_ptx(Image *image, const FatBinary *fat) {
    const Entry *entry = best_entry(fat, ENTRY_PTX);
    char *text = entry ? read_entry(image, entry, &(size_t){0}) : NULL;
    if (text)
        list_append(&image->texts, text);
}

static bool starts_with(const void *data, uint32_t magic) {
    return strncmp(data, (const char *)&magic, sizeof magic) == 0;
}

static void open_fat_binary(Image *image, const FatBinary *fat, const void *const *linked) {
    const Entry *entry = best_entry(fat, ENTRY_CUBIN);
    if (entry && (image->cubin.bytes = read_entry(image, entry, &image->cubin.size)))
        image->cubin.architecture = (int)entry->architecture;
    take_ptx(image, fat);
    for (bool is_whole = image->texts.count; !is_whole && linked && *linked; linked++)
        if (starts_with(*linked, FAT_BINARY_MAGIC))
            take_ptx(image, *linked);
}

bool image_open(Image *image, const void *data) {
    *image = (Image){0};
    const Wrapper *wrapper = starts_with(data, WRAPPER_MAGIC) ? data : NULL;
    data = wrapper ? wrapper->fat_binary : data;
    if (starts_with(data, FAT_BINARY_MAGIC)) {
        open_fat_binary(image, data, wrapper && wrapper->version == 2 ? wrapper->linked : NULL);
    } else if (strncmp(data, ELFMAG, SELFMAG) == 0) {
        image->cubin = (Cubin){must_duplicate(data, cubin_size(data)), cubin_size(data), 0};
        image->cubin.architecture = cubin_architecture(&image->cubin);
    } else if (strstr(data, ".version") || strstr(data, ".target")) {
        list_append(&image->texts, must_duplicate(data, strlen(data) + 1));
    }
    return image->cubin.bytes || image->texts.count;
}

void image_close(Image *image) {
    free(image->cubin.bytes);
    for (size_t i = 0; i < image->texts.count; i++)
        free(image->texts.items[i]);
    list_clear(&image->texts);
    *image = (Image){0};
}
