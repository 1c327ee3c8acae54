// The rows of the table: the sizes at which speed is judged, and the bar for each.
#pragma once

#include <string>
#include <vector>

#include "workloads.h"

namespace bench {

struct Row {
  std::string workload;
  Sizes sizes;
  std::vector<int> shifts;  // Of each array from a 256-byte boundary, in cells.
  double bar = 0;           // The least baseline time / time that is good enough.
};

inline std::vector<Row> all_rows() {
  return {
      {"saxpy", {134217731}, {}, 0.97},
      {"saxpy", {134217731}, {1, 1}, 0.97},
      {"saxpy", {134217731}, {1, 2}, 0.97},
      {"blend", {536870917}, {}, 0.97},
      {"blend", {536870917}, {1, 6, 3}, 0.97},
      {"decode_pcm", {268435459}, {1, 3}, 0.95},
      {"bias_relu", {32768, 4099}, {}, 0.95},
      {"crop_add", {16384, 16381, 16411, 16397, 16383}, {}, 0.95},
      {"to_gray", {268435459}, {}, 0.92},
      {"transpose", {8191, 16385}, {}, 0.88},
      {"dot", {134217731}, {1, 2}, 0.97},
      {"column_sum", {65536, 4099}, {}, 0.92},
      {"matvec", {16384, 16387}, {}, 0.97},
      {"softmax", {65536, 2049}, {}, 0.92},
      {"softmax", {4096, 50257}, {}, 0.88},
      {"layer_norm", {131072, 768}, {}, 0.95},
      {"blur5", {12289}, {}, 0.90},
      {"diffuse7", {513}, {}, 0.82},
      {"histogram", {536870917}, {}, 0.60},
      {"sgemm", {4096, 4096, 4096}, {}, 0.95},
      {"sgemm", {4095, 4097, 4093}, {}, 0.95},
      {"sgemm", {1024, 1024, 1024}, {}, 1},
      {"linear_relu", {8192, 768, 3072}, {}, 1},
      {"batched_gemm", {256, 256, 256, 64}, {}, 1},
      {"int8_gemm", {4096, 4096, 4096}, {}, 1 / 0.5},
      {"min_plus", {4096}, {}, 1 / 2.3},
      {"conv3x3", {32, 64, 128, 56}, {}, 0.70},
  };
}

}  // namespace bench
