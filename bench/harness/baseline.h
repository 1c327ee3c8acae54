// What a row is timed against.
#pragma once

#include <cstddef>
#include <variant>

namespace bench {

// The copy kernel, moving this many bytes: half of them read and half written.
struct Copy {
  size_t bytes = 0;
};

// cuBLAS's FP32 product of row-major matrices, m x k times k x n.
struct Product {
  int batch = 1, m = 0, n = 0, k = 0;
  bool is_linear_relu = false;  // The second matrix is n x k, and a second kernel follows.
  double share = 1;             // Of this product's time, the part that counts.
};

using Baseline = std::variant<Copy, Product>;

double baseline_ms(const Copy& copy, int repeats);
double baseline_ms(const Product& product, int repeats);

}  // namespace bench
