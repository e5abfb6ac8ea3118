// The operators that CUB 3 dropped, read only by a file that has missed one: an older CUB has its own.
#pragma once
#pragma clang system_header

namespace cub {
#define CUDALINT_OPERATOR(Name, Result)                                                                                \
    struct Name {                                                                                                      \
        template <class A, class B> __host__ __device__ Result operator()(const A &, const B &) const;                 \
    };
CUDALINT_OPERATOR(Sum, A)
CUDALINT_OPERATOR(Difference, A)
CUDALINT_OPERATOR(Min, A)
CUDALINT_OPERATOR(Max, A)
CUDALINT_OPERATOR(Equality, bool)
CUDALINT_OPERATOR(Inequality, bool)
#undef CUDALINT_OPERATOR
}
