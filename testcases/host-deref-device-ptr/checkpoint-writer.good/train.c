// lint-only
#include "net.h"
#include <stdio.h>

static int save(layer l, FILE *out) {
    layer_pull(&l);
    return fwrite(l.weights, sizeof(float), l.count, out) != l.count;
}

int main(void) {
    layer dense;
    FILE *out = tmpfile();
    if (!out) return 1;
    layer_init(&dense, 300);
    int failed = save(dense, out);
    layer_drop(&dense);
    return fclose(out) || failed;
}
