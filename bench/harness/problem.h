// One workload at one size: its arrays, its launch, and how to judge the result.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory_resource>
#include <utility>
#include <vector>

#include "array.h"
#include "baseline.h"
#include "device.h"
#include "noise.h"

namespace bench {

struct Problem {
  Enqueue launch;
  std::function<void()> verify;  // Throws unless the device holds the result of one launch.
  Baseline baseline;

  Problem against(const Baseline& it) const { return {launch, verify, it}; }
};

// Makes a problem's arrays. The nth starts shifts[n] cells after a 256-byte boundary.
class Arrays {
 public:
  Arrays(std::pmr::memory_resource& host_memory, std::vector<int> shifts, size_t band_cells)
      : host_memory_(&host_memory), shifts_(std::move(shifts)), band_cells_(band_cells) {}

  template <typename T>
  Array<T> random(size_t count) {
    return filled<T>(count, [seed = seed()](size_t at) { return noise<T>(seed + at); });
  }

  template <typename T>
  Array<T> poisoned(size_t count) {
    return filled<T>(count, [](size_t) { return poison<T>; });
  }

  template <typename T, typename Initial>
  Array<T> filled(size_t count, const Initial& initial) {
    const size_t shift = made_ < shifts_.size() ? shifts_[made_] : 0;
    ++made_;
    return {*host_memory_, band_cells_ + shift, count, band_cells_, seed(), initial};
  }

 private:
  uint64_t seed() const { return uint64_t{made_} << 40; }

  std::pmr::memory_resource* host_memory_;
  std::vector<int> shifts_;
  size_t band_cells_;
  size_t made_ = 0;
};

// A copy of as many bytes as these arrays hold. One that is read and written is named twice.
template <typename... T>
Copy copy_of(const Array<T>&... arrays) {
  return {((arrays.size() * sizeof(T)) + ...)};
}

// An argument as the launcher takes it, and as the C does.
template <typename Scalar>
Scalar on_device(Scalar value) {
  return value;
}
template <typename T>
T* on_device(const Array<T>& array) {
  return array.device();
}
template <typename Scalar>
Scalar on_host(Scalar value) {
  return value;
}
template <typename T>
T* on_host(const Array<T>& array) {
  return array.host();
}

template <typename Launcher, typename... Arguments>
Enqueue launching(Launcher launcher, const Arguments&... arguments) {
  return [=](cudaStream_t stream) { check(launcher(on_device(arguments)..., stream)); };
}

// A cell may be off by relative * max(|the right value|, floor).
struct Tolerance {
  double relative = 0, floor = 0;
};

// Compares every cell of `out` with what `original`, the C or a stand-in for it, leaves there.
template <typename T, typename Original, typename Launcher, typename... Arguments>
Problem like_c(const Array<T>& out, Tolerance tolerance, Original original, Launcher launcher,
               const Arguments&... arguments) {
  const auto verify = [=, original = std::move(original)] {
    original(on_host(arguments)...);
    out.verify(1, [&](size_t at, T value) {
      const double wanted = out[at];
      const double slack = tolerance.relative * std::max(std::abs(wanted), tolerance.floor);
      return Array<T>::same_bits(value, out[at]) || std::abs(value - wanted) < slack;
    });
  };
  return {launching(launcher, arguments...), verify, {}};
}

struct Expected {
  double value = 0, slack = 0;
};

// Compares cells of `out` with expected(at), which costs `terms` operations. Where that is too much
// for all cells it takes a random sample, and of the others asks only that they were written.
template <typename T, typename Formula, typename Launcher, typename... Arguments>
Problem like_formula(const Array<T>& out, size_t terms, Formula expected, Launcher launcher,
                     const Arguments&... arguments) {
  const auto verify = [=] {
    constexpr size_t affordable_terms = size_t{1} << 30;
    const size_t one_in = 1 + out.size() * terms / affordable_terms;
    out.verify(terms / one_in, [&](size_t at, T value) {
      if (one_in > 1 && noise<uint32_t>(at) % one_in != 0 && at + 1 != out.size()) {
        return std::isfinite(value) && value != poison<T>;
      }
      const Expected wanted = expected(at);
      return std::abs(value - wanted.value) <= wanted.slack;
    });
  };
  return {launching(launcher, arguments...), verify, {}};
}

// Sums term(0) .. term(count - 1) in double. Terms of random sign leave a float sum, in any order,
// within a few roundings of their total magnitude; TF32 or a lost term is outside that.
template <typename Term>
Expected sum_of(size_t count, const Term& term) {
  Expected sum;
  for (size_t at = 0; at < count; ++at) {
    const double value = term(at);
    sum.value += value;
    sum.slack += 1e-6 * std::abs(value);
  }
  return sum;
}

}  // namespace bench
