#include "generator/gpu/plan/records/line_tiles.h"

#include <algorithm>

#include "generator/gpu/plan/records/record_streams.h"
#include "generator/gpu/plan/shared_tiles.h"
#include "generator/parallelize/nests/same_pointers.h"
#include "generator/target/thresholds/records.h"
#include "ir/intrinsics.h"
#include "ir/simplify.h"

namespace heddle {

using namespace ir;

std::optional<Polynomial> stride_of(const Stream& record, const Var& counter,
                                    const Domain& domain) {
  const auto stride = Polynomial(record.subscript).slope(counter);
  return stride && domain.is_parameter(stride->to_expr()) ? stride : std::nullopt;
}

bool falls(const Polynomial& stride) {
  return std::ranges::all_of(stride.terms(), [](const auto& it) { return it.coefficient < 0; });
}

int word_cells(const Stream& record, const Target& target) {
  int bytes = target.bank_bytes;
  for (const Load& it : record.members) bytes = std::max(bytes, it.array.type.element_bytes());
  return bytes / record.array.type.element_bytes();
}

// Constants are worked out as the helper would.
Expr pitch_of(const Stream& stream, const Expr& run, const Polynomial& stride, Block& launcher,
              const KernelSite& site) {
  const Target& target = site.context.target;
  const Polynomial rising = falls(stride) ? 0 - stride : stride;
  const std::string name = stem_of(stream.array.name) + "_pitch";
  const int piece = stream.width;
  // Where lanes take words, two on a bank cost less than moving the lines apart.
  const bool is_word = piece * stream.array.type.element_bytes() < target.vector_bytes;
  const int clash = piece * (is_word ? 4 : 2);
  const auto cells = evaluate(run);
  const auto apart = rising.as_constant();
  if (stream.is_aligned) {
    const int64_t vectors = (*cells + piece - 1) / piece;
    const bool stays_dense = stream.is_loaded && apart == vectors * piece &&
                             vectors % thresholds::padded_record_vectors != 0;
    return named_constant(name, (stays_dense ? vectors : vectors | 1) * piece);
  }
  if (!cells || !apart) {
    const Expr pitch = call(int_type, Intrinsic::PitchFor, {run, rising.to_expr()},
                            {constant(int_type, piece), constant(int_type, clash)});
    return chosen_by_launcher(name, pitch, launcher, site.names);
  }
  if (*apart <= *cells + 2 * piece && *apart % clash != 0) return constant(int_type, *apart);
  const int64_t pitch = *cells + piece - 1 + ((*apart - *cells + 1) & (piece - 1));
  return named_constant(name, pitch % (2 * piece) == 0 ? pitch + piece : pitch);
}

int most_pitch(const Stream& stream, int run) { return run + 3 * stream.width - 1; }

void reserve(Stream& stream, int cells, const Target& target) {
  const int vector = target.vector_bytes / stream.array.type.element_bytes();
  stream.capacity = (cells + 2 * vector - 1) / vector * vector;
}

int tile_bytes(const Stream& stream, int cells) {
  return cells * stream.array.type.element_bytes() * (stream.is_masked ? 2 : 1);
}

std::vector<Expr> exclude_in_place(const Candidate& it, const InnerLoops& inner,
                                   const Kernel& kernel) {
  const std::vector<Access> accesses = accesses_in(it.nest.to_block());
  std::vector<Expr> tests;
  for (const Expr& same : kernel.in_place) {
    if (!loads_old_values(input_of(same), output_of(same), accesses, inner))
      tests.push_back(binary(BinaryOp::NotEqual, input_of(same), output_of(same)));
  }
  return tests;
}

}  // namespace heddle
