template <typename T>
__device__ bool is_within(T value, double limit) {
  return static_cast<T>(-limit) < value && value < static_cast<T>(limit);
}

template <typename T>
__device__ bool is_finite(T value) {
  return is_within(value, HUGE_VAL);
}

template <typename T>
__device__ bool is_tiny(T value) {
  return is_within(value, sizeof(T) == 4 ? 0x1p-126 : 0x1p-1022);
}

template <typename T>
__device__ bool is_normal(T value) {
  return is_finite(value) && !is_tiny(value);
}

// Zero in place of a subnormal, whose lost digits a later factor would bring to light.
template <typename T>
__device__ T normal_product(T a, T b) {
  return is_tiny(a * b) ? a * b * 0 : a * b;
}

// No sum of such terms overflows.
template <typename T>
__device__ T shrunk(T term) {
  return term * static_cast<T>(0x1p-64);
}

template <typename T>
__device__ T wide_sum(T first, T shrunk_terms) {
  return (shrunk(first) + shrunk_terms) * static_cast<T>(0x1p64);
}

__device__ inline double log_of(double factor) { return log2(fabs(factor)); }

__device__ inline unsigned sign_of(double factor) { return copysign(1.0, factor) < 0 ? 1 : 0; }

template <typename T>
__device__ T wide_product(T first, double logs, unsigned signs) {
  const double size = exp2(log_of(first) + logs);
  return static_cast<T>(sign_of(first) == signs ? size : -size);
}

// Whether the sum of some terms serves in their place. It does if the range was left before them.
template <typename T>
__device__ bool can_add(T sum, T terms) {
  return is_finite(terms) || !is_finite(sum);
}

template <typename T, typename Factors>
__device__ bool can_multiply(T product, Factors factors) {
  return is_normal(factors) || !is_finite(product) || (product == 0 && is_finite(factors));
}

// Only such terms can make a sum overflow in one order and not in another.
template <typename T>
__device__ bool is_huge(T term) {
  return !is_within(term, sizeof(T) == 4 ? 0x1p80 : 0x1p976) && is_finite(term);
}

// sum * exp(shift) + weight * exp(power), in units of the greater of those exponentials.
template <typename T>
__device__ T scaled_sum(T sum, T shift, T weight, T power) {
  const T ratio = exp(-fabs(power - shift));
  return power > shift ? sum * ratio + weight : sum + weight * ratio;
}
