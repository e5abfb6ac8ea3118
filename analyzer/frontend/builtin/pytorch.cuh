// Read after PyTorch's precompiled headers: what extensions count on and those lack.
#pragma once
#pragma clang system_header

// AT_DISPATCH used to take a tensor's type().
namespace detail {
template <class T> auto scalar_type(const T &type) -> decltype(type.scalarType());
}

#ifdef __CUDACC__
// PyTorch's build turns __half's own comparisons off, which would make those of c10::Half ambiguous.
namespace c10 {
struct Half;
template <class A, class B, bool = (__is_same(A, Half) && (__is_same(B, Half) || __is_arithmetic(B))) ||
                                   (__is_same(B, Half) && __is_arithmetic(A))>
struct cudalint_half_test {};
template <class A, class B> struct cudalint_half_test<A, B, true> {
    typedef bool type;
};
#define CUDALINT_COMPARISON(op)                                                                                        \
    template <class A, class B>                                                                                        \
    __host__ __device__ typename cudalint_half_test<A, B>::type operator op(const A &, const B &);
CUDALINT_COMPARISON(<)
CUDALINT_COMPARISON(<=)
CUDALINT_COMPARISON(>)
CUDALINT_COMPARISON(>=)
CUDALINT_COMPARISON(==)
CUDALINT_COMPARISON(!=)
#undef CUDALINT_COMPARISON
}
#endif
