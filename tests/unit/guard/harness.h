/* Drives the decoder, the checks and the state with calls whose results the test chooses. It stands in for the channel,
 * the driver and the process's life. */
#ifndef TESTS_UNIT_GUARD_HARNESS_H
#define TESTS_UNIT_GUARD_HARNESS_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "interposer/channel/channel.h"

#include <driver_types.h>

typedef uint64_t Word;

enum { LEGACY = 0, SLOT_BYTES = 4096, SLOTS = 1024 };

#define WORDS(...)                                                                                                     \
    (Word[]) {                                                                                                         \
        __VA_ARGS__                                                                                                    \
    }
/* Makes a call with these arguments, which returns `status`. */
#define FAILS(status, name, ...) call_by_name(#name, status, WORDS(__VA_ARGS__))
#define CALL(name, ...) FAILS(cudaSuccess, name, __VA_ARGS__)

void call_by_name(const char *name, int status, const Word *arguments);

/* How many of the thread's calls did not go the whole path. */
extern _Thread_local int shortcuts_taken;

/* An address that the host cannot read, as device memory is. */
Word slot_address(int slot);
Word device_memory(int slot, size_t bytes);
Word new_stream(unsigned flags);
Word new_event(void);

typedef struct {
    const char *symbol;
    size_t sizes[4]; /* of its parameters, up to the first 0 */
} FakeKernel;

/* The arguments lie one after the other, each in whole words. */
void launch(const FakeKernel *kernel, unsigned threads, Word stream, int status, const Word *arguments);

typedef struct {
    int count;
    RuleId rule; /* the rest is of the last */
    Severity severity;
    char message[512], call[512];
} Findings;

/* What the calling thread has caused since it last asked. */
Findings take_findings(void);

#define assert_silent() assert_string_equal(take_findings().message, "")
#define assert_found(wanted, part)                                                                                     \
    do {                                                                                                               \
        Findings found = take_findings();                                                                              \
        assert_int_equal(found.count, 1);                                                                              \
        assert_int_equal(found.rule, wanted);                                                                          \
        if (!strstr(found.message, part))                                                                              \
            fail_msg("'%s' lacks '%s'", found.message, part);                                                          \
    } while (0)

int set_up_harness(void **unused);
/* Resets both devices. */
int reset_devices(void **unused);

#endif
