/* Terms, facts, memory and merging, without a program. */
#include "analyzer/engine/state/arithmetic.h"
#include "analyzer/engine/state/facts.h"
#include "analyzer/engine/state/join.h"
#include "analyzer/engine/state/memory.h"
#include "analyzer/engine/state/run.h"
#include "analyzer/engine/state/streams.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

static Engine engine;
static Lockstep lockstep;
static State *state;

static int set_up(void **unused G_GNUC_UNUSED) {
    lockstep = (Lockstep){.symbols_used = SHARED_PER_LOCKSTEP, .regions_used = SHARED_PER_LOCKSTEP};
    engine = (Engine){.lockstep = &lockstep};
    run_begin(&engine, ROOT_MAIN, UINT32_MAX);
    state = state_new(&engine);
    return 0;
}

static int tear_down(void **unused G_GNUC_UNUSED) {
    state_free(state);
    run_end(&engine);
    return 0;
}

static Value new_pointer(RegionKind kind, MemorySpace space) {
    Value pointer = value_pointer(region_new(&engine, kind, space));
    state_edit(state, pointer.region);
    return pointer;
}

static Term times(Term term, int64_t factor) {
    return term_multiply(&engine.terms, term, term_constant(factor));
}

static void equal_polynomials_are_one_term(void **unused G_GNUC_UNUSED) {
    Term n = unknown_term(&engine);
    Term product = term_multiply(&engine.terms, term_plus(n, 1), term_plus(n, -1));
    assert_true(term_equal(product, term_plus(term_multiply(&engine.terms, n, n), -1)));
    assert_true(term_is(term_subtract(&engine.terms, times(term_plus(n, 2), 4), times(n, 4)), 8));
}

static void only_multiples_divide_exactly(void **unused G_GNUC_UNUSED) {
    Term n = unknown_term(&engine);
    Term quotient;
    assert_true(term_divide_exactly(&engine.terms, times(n, 512), term_constant(256), &quotient));
    assert_true(term_equal(quotient, times(n, 2)));
    assert_false(term_divide_exactly(&engine.terms, term_plus(times(n, 512), 1), term_constant(256), &quotient));
}

static void a_branch_decides_multiples_and_binds_one_path(void **unused G_GNUC_UNUSED) {
    Term n = unknown_term(&engine);
    State *other = state_fork(state);
    facts_assume(state, IR_GREATER, term_plus(n, -10));
    assert_int_equal(facts_compare(state, times(n, 4), IR_GREATER, term_constant(40)), TRUTH_YES);
    assert_int_equal(facts_compare(state, n, IR_EQUAL, term_constant(11)), TRUTH_UNKNOWN);
    assert_int_equal(facts_decide(other, IR_GREATER, n), TRUTH_UNKNOWN);
    state_free(other);
}

static void a_copy_carries_pointers_and_zeros(void **unused G_GNUC_UNUSED) {
    Value from = new_pointer(REGION_LOCAL, SPACE_HOST);
    Value to = new_pointer(REGION_CUDA, SPACE_DEVICE);
    Value inner = new_pointer(REGION_HEAP, SPACE_HOST);
    memory_zero(state, from, 32);
    memory_store(state, value_at(from, 8), POINTER_BYTES, inner);
    memory_copy(state, value_at(to, 64), from, 32);
    assert_true(value_equal(memory_load(state, value_at(to, 72), POINTER_BYTES, true), inner));
    assert_true(value_is_null(memory_load(state, value_at(to, 80), POINTER_BYTES, true)));
    assert_false(value_is_null(memory_load(state, to, POINTER_BYTES, true)));
}

static void an_unknown_index_keeps_the_space_and_gives_up_ownership(void **unused G_GNUC_UNUSED) {
    Value table = new_pointer(REGION_LOCAL, SPACE_HOST);
    Value first = new_pointer(REGION_CUDA, SPACE_DEVICE);
    memory_store(state, table, POINTER_BYTES, first);
    memory_store(state, value_at(table, 8), POINTER_BYTES, new_pointer(REGION_CUDA, SPACE_DEVICE));
    Value element = evaluate_offset(state, table, unknown_value(&engine, NULL), POINTER_BYTES);
    assert_int_equal(state_space(state, memory_load(state, element, POINTER_BYTES, true)), SPACE_DEVICE);
    assert_true(state_traits(state, first.region).escaped);
}

static void a_member_escapes_without_its_neighbours(void **unused G_GNUC_UNUSED) {
    Value object = new_pointer(REGION_LOCAL, SPACE_HOST);
    Value kept = new_pointer(REGION_CUDA, SPACE_DEVICE);
    Value given = new_pointer(REGION_CUDA, SPACE_DEVICE);
    memory_store(state, object, POINTER_BYTES, kept);
    memory_store(state, value_at(object, 8), POINTER_BYTES, given);
    memory_escape_member(state, value_at(object, 8), 32, ESCAPE_WRITTEN);
    assert_true(value_equal(memory_load(state, object, POINTER_BYTES, true), kept));
    assert_false(state_traits(state, kept.region).escaped);
    assert_true(state_traits(state, given.region).escaped);
}

static void a_join_forgets_values_but_not_that_they_are_equal(void **unused G_GNUC_UNUSED) {
    Value sizes = new_pointer(REGION_LOCAL, SPACE_HOST);
    Value buffer = new_pointer(REGION_CUDA, SPACE_DEVICE);
    State *other = state_fork(state);
    for (int64_t offset = 0; offset <= 8; offset += 8) {
        memory_store(state, value_at(sizes, offset), 8, value_integer(100));
        memory_store(other, value_at(sizes, offset), 8, value_integer(200));
    }
    state_edit(other, buffer.region)->traits.life = LIFE_RELEASED;
    state_join(state, other);
    state_free(other);
    Value size = memory_load(state, sizes, 8, false);
    assert_false(value_is_constant(size));
    assert_true(value_equal(size, memory_load(state, value_at(sizes, 8), 8, false)));
    assert_int_equal(facts_range(state, size.term).high, 200);
    assert_int_equal(state_traits(state, buffer.region).life, LIFE_UNCERTAIN);
}

static void waiting_ends_only_the_work_that_comes_before(void **unused G_GNUC_UNUSED) {
    Value pinned = new_pointer(REGION_CUDA, SPACE_PINNED);
    Value producer = new_pointer(REGION_STREAM, SPACE_UNKNOWN);
    Value consumer = new_pointer(REGION_STREAM, SPACE_UNKNOWN);
    Value event = new_pointer(REGION_EVENT, SPACE_UNKNOWN);
    streams_use(state, producer, pinned, term_constant(64), true, "copy");
    streams_wait_for(state, consumer);
    assert_non_null(streams_conflict(state, value_at(pinned, 60), false, false));
    assert_null(streams_conflict(state, value_at(pinned, 64), false, false));
    streams_record(state, event, producer);
    streams_follow(state, consumer, event);
    streams_wait_for(state, consumer);
    assert_null(streams_conflict(state, pinned, true, true));
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(equal_polynomials_are_one_term),
        TEST(only_multiples_divide_exactly),
        TEST(a_branch_decides_multiples_and_binds_one_path),
        TEST(a_copy_carries_pointers_and_zeros),
        TEST(an_unknown_index_keeps_the_space_and_gives_up_ownership),
        TEST(a_member_escapes_without_its_neighbours),
        TEST(a_join_forgets_values_but_not_that_they_are_equal),
        TEST(waiting_ends_only_the_work_that_comes_before),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
