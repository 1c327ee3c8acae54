// Complex numbers travel as two reals, and `Part` picks that of the result: 0 is real, 1 imaginary.
// Infinities, NaNs and zeros follow annex G of C.

// 1 for an infinity and otherwise 0, with the sign of `value`.
template <typename T>
__host__ __device__ T one_if_infinite(T value) {
  return copysign(isinf(value) ? T{1} : T{0}, value);
}

// (a + bi)(c + di), where the plain formula gave two NaNs.
template <int Part, typename T>
__host__ __device__ T infinite_product(T a, T b, T c, T d) {
  const bool left = isinf(a) || isinf(b);
  const bool right = isinf(c) || isinf(d);
  if (!left && !right && !isinf(a * c) && !isinf(b * d) && !isinf(a * d) && !isinf(b * c))
    return NAN;
  a = left || isnan(a) ? one_if_infinite(a) : a;
  b = left || isnan(b) ? one_if_infinite(b) : b;
  c = right || isnan(c) ? one_if_infinite(c) : c;
  d = right || isnan(d) ? one_if_infinite(d) : d;
  return T{INFINITY} * (Part == 0 ? a * c - b * d : a * d + b * c);
}

// (a + bi) / (c + di). Floats have room in doubles, and doubles take Smith's method.
template <int Part, typename T>
__host__ __device__ T complex_quotient(T a, T b, T c, T d) {
  T x, y;
  if constexpr (sizeof(T) == sizeof(float)) {
    const double norm = double{c} * c + double{d} * d;
    x = static_cast<T>((double{a} * c + double{b} * d) / norm);
    y = static_cast<T>((double{b} * c - double{a} * d) / norm);
  } else {
    const bool is_turned = fabs(c) < fabs(d);  // Then both are first divided by i.
    const T size = fabs(is_turned ? d : c);
    const bool is_tiny = fmin(fabs(a), fabs(b)) < 0x1p-1022 && fmax(fabs(a), fabs(b)) < 0x1p970;
    const T scale = size >= 0x1p1023 ? 0.5 : size < (is_tiny ? 0x1p970 : 0x1p-52) ? 0x1p52 : 1;
    a *= scale, b *= scale, c *= scale, d *= scale;
    const T p = is_turned ? b : a, q = is_turned ? a : b;
    const T large = is_turned ? d : c, small = is_turned ? c : d;
    const T ratio = small / large;
    const T norm = small * ratio + large;
    const bool has_ratio = fabs(ratio) > 0x1p-1022;
    const T p_share = has_ratio ? p * ratio : small * (p / large);
    x = (p + (has_ratio ? q * ratio : small * (q / large))) / norm;
    y = (is_turned ? p_share - q : q - p_share) / norm;
  }
  if (!isnan(x) || !isnan(y)) return Part == 0 ? x : y;
  if (c == 0 && d == 0) return copysign(T{INFINITY}, c) * (Part == 0 ? a : b);
  T size = NAN;
  if ((isinf(a) || isinf(b)) && isfinite(c) && isfinite(d)) {
    size = INFINITY, a = one_if_infinite(a), b = one_if_infinite(b);
  } else if ((isinf(c) || isinf(d)) && isfinite(a) && isfinite(b)) {
    size = 0, c = one_if_infinite(c), d = one_if_infinite(d);
  }
  return size * (Part == 0 ? a * c + b * d : b * c - a * d);
}

// factor * exp(x) * scale, which may be finite though exp(x) is not.
template <typename T>
__host__ __device__ T times_exp(T factor, T x, T scale = 1) {
  if (!(x > (sizeof(T) == sizeof(float) ? 88 : 709))) return factor * exp(x) * scale;
  const T root = exp(x / 4);
  return factor * root * scale * root * root * root;
}

template <int Part, typename T>
__host__ __device__ T complex_exp(T x, T y) {
  if (y == 0) return Part == 0 ? exp(x) : y;
  if (isinf(x) && !isfinite(y) && x < 0) return Part == 0 ? T{0} : copysign(T{0}, y);
  if (isinf(x) && !isfinite(y)) return Part == 0 ? x : y - y;
  return times_exp(Part == 0 ? cos(y) : sin(y), x);
}

// The real part of the logarithm.
template <typename T>
__host__ __device__ T log_of_modulus(T x, T y) {
  const T size = hypot(x, y);
  const T large = fmax(fabs(x), fabs(y)), small = fmin(fabs(x), fabs(y));
  if (size > T{0.5} && size < 2) return log1p(fma(small, small, (large - 1) * (large + 1))) / 2;
  if (size > T{0x1p-100} && size < T{0x1p100}) return log(size);
  const T scale = size < 1 ? T{0x1p60} : T{0.5};
  return log(hypot(x * scale, y * scale)) - log(scale);
}

template <int Part, typename T>
__host__ __device__ T complex_sqrt(T x, T y) {
  if (isinf(y) || (x == 0 && y == 0)) return Part == 0 ? fabs(y) : y;
  const T size = hypot(x, y);
  const T scale = size > T{0x1p100} ? T{0.5} : size < T{0x1p-100} ? T{0x1p30} : T{1};
  const T u = x * scale * scale, v = y * scale * scale;
  const T large = sqrt((fabs(u) + hypot(u, v)) / 2) / scale;
  const T part = (Part == 0) == (x >= 0) ? large : fabs(y) / (2 * large);
  return Part == 0 ? part : copysign(part, y);
}

// cosh if `IsEven`, and otherwise sinh.
template <int Part, bool IsEven, typename T>
__host__ __device__ T complex_hyperbolic(T x, T y) {
  constexpr bool has_cosh = (Part == 0) == IsEven;
  if (Part == 1 && y == 0) return has_cosh || isnan(x) ? y : copysign(T{0}, x) * y;
  if (!isfinite(y) && x == 0 && !has_cosh) return Part == 0 ? x : T{0};
  if (!isfinite(y) && isinf(x) && Part == 0) return fabs(x);
  const T wave = Part == 0 ? cos(y) : sin(y);
  if (fabs(x) > 80) return times_exp(wave, fabs(x), has_cosh || x > 0 ? T{0.5} : T{-0.5});
  return wave * (has_cosh ? cosh(x) : sinh(x));
}

template <int Part, typename T>
__host__ __device__ T complex_tanh(T x, T y) {
  if (y == 0) return Part == 0 ? tanh(x) : y;
  if (!isfinite(y) && isinf(x)) return Part == 0 ? copysign(T{1}, x) : copysign(T{0}, y);
  if (!isfinite(y)) return Part == 0 && x == 0 ? x : y - y;
  if (fabs(x) > 20) return Part == 0 ? copysign(T{1}, x) : 4 * sin(y) * cos(y) * exp(-2 * fabs(x));
  const T norm = sinh(x) * sinh(x) + cos(y) * cos(y);
  return (Part == 0 ? sinh(x) * cosh(x) : sin(y) * cos(y)) / norm;
}
