/* Operators and conversions on values, which also keep track of how a number was derived. */
#ifndef ANALYZER_ENGINE_STATE_ARITHMETIC_H
#define ANALYZER_ENGINE_STATE_ARITHMETIC_H

#include "analyzer/engine/state/state.h"

/* Any value as an integer: a pointer is its address. */
Term value_term(const State *state, Value value);
/* A number that is constant on this path, or else `otherwise`. */
int64_t value_constant_or(const State *state, Value value, int64_t otherwise);
Value value_derived(Engine *engine, Value value, Derivation derivation);

Value evaluate_binary(State *state, const IrInstruction *instruction, Value a, Value b);
Value evaluate_comparison(State *state, IrOperator operator, Value a, Value b);
Value evaluate_cast(State *state, Value value, const IrType *type);
Value evaluate_offset(State *state, Value base, Value index, int64_t scale);
Value evaluate_rounded_up(State *state, Value dividend, Value divisor);
/* The lesser or the greater. */
Value evaluate_extreme(State *state, Value a, Value b, bool is_least);
Value evaluate_product(State *state, Value a, Value b);
Value evaluate_sizeof(Engine *engine, const IrType *type);

#endif
