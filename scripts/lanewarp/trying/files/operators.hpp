namespace lanewarp {

// OpenMP's reduction operators, each with the value that a thread starts from.
#define LANEWARP_OPERATOR(Name, start, combined)     \
  struct Name {                                      \
    template <class T>                               \
    static constexpr T identity = T(start);          \
    template <class T>                               \
    __device__ static T of(T a, T b) {               \
      return T(combined);                            \
    }                                                \
  };
template <class T, class Limits = std::numeric_limits<T>>
constexpr T most = Limits::has_infinity ? Limits::infinity() : Limits::max();
template <class T, class Limits = std::numeric_limits<T>>
constexpr T least = Limits::has_infinity ? T(-Limits::infinity()) : Limits::lowest();
// clang-format off
LANEWARP_OPERATOR(Plus, 0, a + b)
LANEWARP_OPERATOR(Times, 1, a * b)
LANEWARP_OPERATOR(Min, most<T>, b < a ? b : a)
LANEWARP_OPERATOR(Max, least<T>, b > a ? b : a)
LANEWARP_OPERATOR(And, 1, a && b)
LANEWARP_OPERATOR(Or, 0, a || b)
LANEWARP_OPERATOR(BitAnd, ~0, a & b)
LANEWARP_OPERATOR(BitOr, 0, a | b)
LANEWARP_OPERATOR(BitXor, 0, a ^ b)
// clang-format on

// Sets a variable's value aside, so that the variable can hold this thread's share.
template <class Op, class T>
struct Reduction {
  T& variable;
  T before;

  __device__ Reduction(Op /*op*/, T& reduced) : variable(reduced), before(reduced) {
    reduced = Op::template identity<T>;
  }
};

}  // namespace lanewarp
