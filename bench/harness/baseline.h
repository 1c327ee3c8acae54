// What a row is timed against.
#pragma once

#include <cstddef>
#include <cstdint>
#include <variant>

namespace bench {

// The copy kernel, moving this many bytes: half of them read and half written.
struct Copy {
  size_t bytes = 0;
};

enum class Order : uint8_t { Plain, Transposed };

// cuBLAS's FP32 product of row-major matrices, m x k times k x n.
struct Product {
  int batch = 1, m = 0, n = 0, k = 0;
  Order a_order = Order::Plain, b_order = Order::Plain;
  bool is_linear_relu = false;  // A second kernel follows.
  double share = 1;             // Of this product's time, the part that counts.
};

// This many FP64 FMAs, with every lane of the card busy at its highest clock.
struct DoublePeak {
  double multiply_adds = 0;
};

using Baseline = std::variant<Copy, Product, DoublePeak>;

double baseline_ms(const Copy& copy, int repeats);
double baseline_ms(const Product& product, int repeats);
double baseline_ms(const DoublePeak& peak, int repeats);

}  // namespace bench
