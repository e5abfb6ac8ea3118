/* A strip of memory, cut wherever the object or the access begins or ends. Widths follow the number of digits, so that
 * four bytes still show beside a gigabyte. */
#include "report/escape.h"
#include "report/formats/html_parts.h"

#include <stdlib.h>

typedef __int128 Offset; /* the sum of any offset and size */

static int compare_offsets(const void *a, const void *b) {
    return THREE_WAY(*(const Offset *)a, *(const Offset *)b);
}

static void append_offset(GString *out, const char *side, Offset offset) {
    g_string_append_printf(out, "<i class=\"%s\">%s%" G_GUINT64_FORMAT "</i>", side, offset < 0 ? "&minus;" : "",
                           (guint64)MIN(offset < 0 ? -offset : offset, G_MAXUINT64));
}

static void append_stretch(GString *out, Bounds bounds, Offset from, Offset to, bool is_last) {
    static const char *const kinds[2][2][2] = {
        {{"gap", "between"}, {"outside", "accessed outside it"}},
        {{"object", "of the object"}, {"object inside", "accessed in the object"}}};
    bool is_object = from >= 0 && to <= bounds.object_bytes;
    bool is_accessed = from >= bounds.offset && to <= (Offset)bounds.offset + bounds.bytes;
    const char *const *kind = kinds[is_object][is_accessed];
    guint64 bytes = (guint64)MIN(to - from, G_MAXUINT64);
    g_string_append_printf(out, "<div class=\"%s\" style=\"flex-grow:%u\"><span>%" G_GUINT64_FORMAT " byte%s %s</span>",
                           kind[0], g_bit_storage(bytes), bytes, bytes == 1 ? "" : "s", kind[1]);
    append_offset(out, "from", from);
    if (is_last)
        append_offset(out, "to", to);
    g_string_append(out, "</div>");
}

void html_append_bounds(GString *out, Bounds bounds) {
    if (!bounds.bytes)
        return;
    Offset cuts[] = {0, bounds.object_bytes, bounds.offset, (Offset)bounds.offset + bounds.bytes};
    qsort(cuts, G_N_ELEMENTS(cuts), sizeof *cuts, compare_offsets);
    g_string_append(out, "<figure class=\"bounds\">");
    for (size_t i = 1; i < G_N_ELEMENTS(cuts); i++)
        if (cuts[i] > cuts[i - 1])
            append_stretch(out, bounds, cuts[i - 1], cuts[i], cuts[i] == cuts[G_N_ELEMENTS(cuts) - 1]);
    g_string_append(out, "</figure>\n");
}
