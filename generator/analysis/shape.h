// Splits flat subscripts into dimensions: i * pitch + j becomes (j, i), provided that j spans less
// than |pitch|. Two accesses then touch one cell only if they agree in every dimension, which is a
// linear question.
#pragma once

#include <optional>
#include <vector>

#include "generator/analysis/accesses.h"

namespace heddle {

struct Shape {
  // For each access, its coordinates from the finest stride up.
  std::vector<std::vector<Polynomial>> coordinates;
  std::vector<Polynomial> strides;
  // What could not be proved, as conditions for the launcher.
  std::vector<ir::Expr> assumptions;
};

// Of accesses to one array. Nothing if they have one dimension, or if dimensions would run
// together at all useful sizes.
std::optional<Shape> shape_of(const std::vector<Access>& accesses);

}  // namespace heddle
