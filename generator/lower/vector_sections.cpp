#include "generator/lower/vector_sections.h"

#include <algorithm>
#include <utility>

#include "generator/lower/builders.h"
#include "ir/rewrite.h"

namespace heddle {

using namespace ir;

VectorSections::VectorSections(const Nest& nest, VectorPlan plan, Names& names)
    : plan_(std::move(plan)),
      loop_(nest.loops.back()),
      body_(nest.body),
      part_(names.fresh("part", record_named("heddle::Sections"))),
      lane_(names.fresh("e", int_type)) {
  for (const VectorStream& stream : plan_.streams) {
    vectors_.push_back(
        names.derived(stream.array, "vec", vector_of(stream.array.type.scalar, plan_.lanes)));
  }
}

std::string VectorSections::anchor_name() const { return stem_of(anchor().array.name); }
Expr VectorSections::part(const char* name) const { return field(index_type, part_, name); }
Expr VectorSections::edges() const { return part("edges"); }
Expr VectorSections::vectors() const { return part("vectors"); }

Stmt VectorSections::split() const {
  const auto start_of = [&](const VectorStream& stream) {
    return address(stream.array,
                   {substitute(stream.subscript, {{loop_.counter.name, loop_.begin}})});
  };
  std::vector<Expr> arguments = {trip_count(loop_), start_of(anchor())};
  for (const VectorStream& stream : plan_.streams) {
    if (stream.is_loaded && &stream != &anchor()) arguments.push_back(start_of(stream));
  }
  return declare(part_, call(part_.type, "heddle::split", arguments, {int_constant(plan_.lanes)}));
}

Block VectorSections::edge(const Expr& number) const {
  const Expr offset = select(less(number, part("head")), number, number + vectors() * plan_.lanes);
  Block section = {declare(loop_.counter, loop_.begin + offset)};
  append(section, body_);
  return section;
}

Block VectorSections::vector(const Expr& number) const {
  const Expr lanes = int_constant(plan_.lanes);
  Block section = {declare(loop_.counter, loop_.begin + part("head") + number * plan_.lanes)};
  Block stores;
  for (size_t at = 0; at < plan_.streams.size(); ++at) {
    const VectorStream& stream = plan_.streams[at];
    const Var& vector = vectors_[at];
    const Expr cell = address(stream.array, {stream.subscript});
    const std::string suffix = &stream == &anchor() ? "" : "_shifted";
    const Expr loaded = call(vector.type, "heddle::load" + suffix, {cell}, {lanes});
    section.push_back(make(Declare{vector, stream.is_loaded ? loaded : Expr()}));
    if (stream.is_stored)
      stores.push_back(make(Evaluate{call(void_type, "heddle::store" + suffix, {cell, vector})}));
  }
  section.push_back(unrolled(lane_, lanes, body_in_lane()));
  append(section, stores);
  return section;
}

const Var* VectorSections::vector_for(const Var& array, const std::vector<Expr>& subscripts) const {
  const auto stream = std::ranges::find_if(plan_.streams, [&](const VectorStream& it) {
    return it.array == array && Polynomial(it.subscript) == Polynomial(subscripts.front());
  });
  return stream == plan_.streams.end() ? nullptr : &vectors_[stream - plan_.streams.begin()];
}

Block VectorSections::body_in_lane() const {
  Block body = rewrite_stmts(body_, [&](const Stmt& stmt) -> Block {
    const auto* store = stmt.as<Store>();
    const Var* vector = store ? vector_for(store->array, store->subscripts) : nullptr;
    return {vector ? make(Store{*vector, {lane_}, store->value}, stmt.location()) : stmt};
  });
  body = rewrite_exprs(body, [&](const Expr& expr) {
    const auto* cell = expr.as<Load>();
    const Var* vector = cell ? vector_for(cell->array, cell->subscripts) : nullptr;
    return vector ? load(*vector, {lane_}) : expr;
  });
  return substitute(body, {{loop_.counter.name, loop_.counter + Expr(lane_)}});
}

}  // namespace heddle
