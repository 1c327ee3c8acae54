#include "generator/gpu/tile/vector_sections.h"

#include <algorithm>
#include <utility>

#include "generator/gpu/tile/builders.h"
#include "ir/intrinsics.h"
#include "ir/records.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"

namespace heddle {

using namespace ir;

VectorSections::VectorSections(const Nest& nest, VectorPlan plan, Names& names)
    : plan_(std::move(plan)),
      loop_(nest.loops.back()),
      body_(nest.body),
      part_(names.fresh("part", records::sections)),
      lane_(names.fresh("e", int_type)) {
  for (const Stream& stream : plan_.streams) {
    const int cells = stream.cells(plan_.lanes);
    vectors_.push_back(
        names.derived(stream.array, "vec", vector_of(stream.array.type.scalar, cells)));
    const Type bits =
        cells <= unsigned_type.element_bytes() * 8 ? unsigned_type : Type{Scalar::U64};
    masks_.push_back(stream.is_masked ? names.derived(stream.array, "stored", bits) : Var{});
  }
}

std::string VectorSections::anchor_name() const { return stem_of(anchor().array.name); }
std::string VectorSections::remark() const {
  return "vectorized by " + std::to_string(plan_.lanes) + ", aligned to '" + anchor_name() + "'";
}

Expr VectorSections::part(const char* name) const { return field(part_, name); }
Expr VectorSections::head() const {
  return anchor().is_aligned ? constant(index_type, 0) : part("head");
}
Expr VectorSections::edges() const { return part("edges"); }
Expr VectorSections::vectors() const { return part("vectors"); }

Expr VectorSections::iterations_in(const Expr& slots) const {
  return call(index_type, Intrinsic::CellsBefore, {part_, slots}, {int_constant(plan_.lanes)});
}

Stmt VectorSections::split() const {
  const auto start_of = [&](const Stream& stream) {
    return address(stream.array,
                   {substitute(stream.subscript, {{loop_.counter.name, loop_.begin}})});
  };
  std::vector<Expr> arguments = {trip_count(loop_), start_of(anchor())};
  if (!std::ranges::all_of(plan_.streams, &Stream::is_plain)) {
    return declare(part_, call(part_.type, Intrinsic::SplitFields, arguments,
                               {int_constant(plan_.lanes), int_constant(anchor().stride)}));
  }
  for (const Stream& stream : plan_.streams) {
    if (stream.is_loaded && &stream != &anchor()) arguments.push_back(start_of(stream));
  }
  return declare(part_, call(part_.type, Intrinsic::Split, arguments, {int_constant(plan_.lanes)}));
}

Block VectorSections::edge(const Expr& number) const {
  const Expr offset = select(less(number, part("head")), number, number + vectors() * plan_.lanes);
  Block section = {declare(loop_.counter, loop_.begin + offset)};
  append(section, body_);
  return section;
}

int VectorSections::cells_below(const Stream& it) const {
  return std::max(-it.stride, 0) * (plan_.lanes - 1);
}

bool VectorSections::is_one_vector(const Stream& it) const {
  return it.is_aligned ? it.width == it.cells(plan_.lanes) : it.is_anchor && it.is_plain();
}

Expr VectorSections::loaded(size_t stream) const {
  const Stream& it = plan_.streams[stream];
  std::vector<Expr> sizes = {int_constant(it.cells(plan_.lanes))};
  if (it.width != it.cells(plan_.lanes)) sizes.push_back(int_constant(it.width));

  return call(vectors_[stream].type, is_one_vector(it) ? Intrinsic::Load : Intrinsic::LoadShifted,
              {address(it.array, {simplify(it.subscript - cells_below(it))})}, sizes);
}

Expr VectorSections::stored(size_t stream, const Detours& detours) const {
  const Stream& it = plan_.streams[stream];
  std::vector<Expr> arguments = {address(it.array, {it.subscript}), vectors_[stream]};
  if (detours.contains(stream)) arguments.front() = detours.at(stream);
  if ((it.is_plain() || is_one_vector(it)) && !it.is_masked) {
    return call(void_type, is_one_vector(it) ? Intrinsic::Store : Intrinsic::StoreShifted,
                arguments);
  }
  if (it.is_masked) arguments.emplace_back(masks_[stream]);
  return call(void_type, Intrinsic::StoreCells, arguments, {int_constant(it.width)});
}

Expr VectorSections::first_cell(const Stream& stream) const {
  return substitute(stream.subscript, {{loop_.counter.name, loop_.begin + part("head")}});
}

Block VectorSections::vector(const Expr& number, const Detours& detours) const {
  Block section = {declare(loop_.counter, loop_.begin + head() + number * plan_.lanes)};
  Block stores;
  for (size_t at = 0; at < plan_.streams.size(); ++at) {
    const Stream& stream = plan_.streams[at];
    section.push_back(make(Declare{vectors_[at], stream.is_loaded ? loaded(at) : Expr()}));
    if (stream.is_masked) section.push_back(declare(masks_[at], constant(masks_[at].type, 0)));
    if (stream.is_stored) stores.push_back(make(Evaluate{stored(at, detours)}));
  }
  section.push_back(unrolled(lane_, int_constant(plan_.lanes), body_in_lane()));
  append(section, stores);
  return section;
}

std::optional<VectorSections::Slot> VectorSections::slot_of(
    const Var& array, const std::vector<Expr>& subscripts) const {
  for (size_t at = 0; at < plan_.streams.size(); ++at) {
    const Stream& stream = plan_.streams[at];
    if (const auto field = field_of(stream, array, Polynomial(subscripts.front()))) {
      return Slot{
          at, simplify(int_constant(stream.stride) * Expr(lane_) + (*field + cells_below(stream)))};
    }
  }
  return {};
}

Block VectorSections::store_in_lane(const Stmt& stmt) const {
  const auto* store = stmt.as<Store>();
  const auto slot = store ? slot_of(store->array, store->subscripts) : std::nullopt;
  if (!slot) return {stmt};
  Block block = {make(Store{vectors_[slot->stream], {slot->lane}, store->value}, stmt.location())};
  if (plan_.streams[slot->stream].is_masked) {
    const Var& mask = masks_[slot->stream];
    const Expr bit = binary(BinaryOp::ShiftLeft, constant(mask.type, 1), slot->lane);
    block.push_back(make(Assign{mask, binary(BinaryOp::BitOr, mask, bit)}));
  }
  return block;
}

Block VectorSections::body_in_lane() const {
  Block body = rewrite_stmts(body_, [&](const Stmt& stmt) { return store_in_lane(stmt); });
  body = rewrite_exprs(body, [&](const Expr& expr) {
    const auto* cell = expr.as<Load>();
    const auto slot = cell ? slot_of(cell->array, cell->subscripts) : std::nullopt;
    if (!slot || plan_.streams[slot->stream].reads_memory) return expr;
    return load(vectors_[slot->stream], {slot->lane});
  });
  return substitute(body, {{loop_.counter.name, loop_.counter + Expr(lane_)}});
}

}  // namespace heddle
