// Corrected form of: a pinned pool is released through its advanced cursor (after https://github.com/charmplusplus/charm/issues/3639)
// lint-only
#include <string.h>
#include <stdio.h>
#include <stdlib.h>
#define RT(call)                                                                      \
    do {                                                                              \
        cudaError_t e_ = (call);                                                      \
        if (e_ != cudaSuccess) {                                                      \
            fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, cudaGetErrorName(e_)); \
            exit(2);                                                                  \
        }                                                                             \
    } while (0)

struct pool { char *start, *head; size_t left; };

static void pool_open(struct pool *p, size_t bytes) {
    RT(cudaMallocHost((void **)&p->start, bytes));
    p->head = p->start;
    p->left = bytes;
}

static void *pool_take(struct pool *p, size_t bytes) {
    if (bytes > p->left) abort();
    void *piece = p->head;
    p->head += bytes;
    p->left -= bytes;
    return piece;
}

static void pool_close(struct pool *p) {
    RT(cudaFreeHost(p->start));
}

int main(void) {
    struct pool messages;
    pool_open(&messages, 1 << 16);
    memset(pool_take(&messages, 256), 1, 256);
    memset(pool_take(&messages, 512), 2, 512);
    pool_close(&messages);
    return 0;
}
