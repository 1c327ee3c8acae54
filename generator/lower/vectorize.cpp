#include "generator/lower/vectorize.h"

#include <fmt/core.h>

#include <algorithm>

#include "generator/analysis/vector_plan.h"
#include "generator/lower/builders.h"
#include "generator/schedule/kernel_pass.h"
#include "ir/rewrite.h"

namespace heddle {
namespace {

using namespace ir;

// Head and remainder each have fewer cells than two vectors.
constexpr int edge_vectors = 4;

class Vectorizer {
 public:
  explicit Vectorizer(KernelSite& site) : site_(site) {}

  Block run() {
    Nest nest = site_.nest;
    nest.body = {declare(part_, split()),
                 comment(fmt::format("Head and remainder: single elements, around the aligned "
                                     "vectors of {}.",
                                     anchor_name())),
                 make(IfThenElse{less(thread_, part("edges")), edge_section()}),
                 comment("Body: whole vectors."),
                 make(IfThenElse{less(thread_, part("vectors")), vector_section()})};
    const Expr threads = maximum(trip_count(loop_) / plan_.lanes,
                                 constant(index_type, int64_t{edge_vectors} * plan_.lanes));
    nest.loops.back() = {thread_, constant(index_type, 0), threads, {}, Binding::ThreadsX};
    site_.kernel.summary =
        fmt::format("{} elements a thread. Stores are aligned to {}{}.", plan_.lanes, anchor_name(),
                    plan_.streams.size() > 1 ? "; other data may start anywhere" : "");
    site_.remark(fmt::format("vectorized by {}, aligned to '{}'", plan_.lanes, anchor_name()));
    return {site_.with_body(nest.to_block())};
  }

 private:
  const VectorStream& anchor() const { return plan_.streams[plan_.anchor]; }
  std::string anchor_name() const { return stem_of(anchor().array.name); }
  Expr part(const char* name) const { return field(index_type, part_, name); }
  Expr lanes() const { return int_constant(plan_.lanes); }

  Expr split() const {
    const auto start_of = [&](const VectorStream& stream) {
      return address(stream.array,
                     {substitute(stream.subscript, {{loop_.counter.name, loop_.begin}})});
    };
    std::vector<Expr> arguments = {trip_count(loop_), start_of(anchor())};
    for (const VectorStream& stream : plan_.streams) {
      if (stream.is_loaded && &stream != &anchor()) arguments.push_back(start_of(stream));
    }
    return call(part_.type, "heddle::split", arguments, {lanes()});
  }

  Block edge_section() const {
    const Expr offset =
        select(less(thread_, part("head")), thread_, thread_ + part("vectors") * plan_.lanes);
    Block section = {declare(loop_.counter, loop_.begin + offset)};
    append(section, site_.nest.body);
    return section;
  }

  Block vector_section() {
    Block section = {declare(loop_.counter, loop_.begin + part("head") + thread_ * plan_.lanes)};
    Block stores;
    for (const VectorStream& stream : plan_.streams) {
      const Var vector = site_.names.derived(stream.array, "vec",
                                             vector_of(stream.array.type.scalar, plan_.lanes));
      vectors_.push_back(vector);
      const Expr at = address(stream.array, {stream.subscript});
      const std::string suffix = &stream == &anchor() ? "" : "_shifted";
      const Expr loaded = call(vector.type, "heddle::load" + suffix, {at}, {lanes()});
      section.push_back(make(Declare{vector, stream.is_loaded ? loaded : Expr()}));
      if (stream.is_stored) {
        stores.push_back(make(Evaluate{call(void_type, "heddle::store" + suffix, {at, vector})}));
      }
    }
    section.push_back(unrolled(lane_, lanes(), body_in_lane()));
    append(section, stores);
    return section;
  }

  const Var* vector_for(const Var& array, const std::vector<Expr>& subscripts) const {
    const auto stream = std::ranges::find_if(plan_.streams, [&](const VectorStream& it) {
      return it.array == array && Polynomial(it.subscript) == Polynomial(subscripts.front());
    });
    return stream == plan_.streams.end() ? nullptr : &vectors_[stream - plan_.streams.begin()];
  }

  Block body_in_lane() const {
    Block body = rewrite_stmts(site_.nest.body, [&](const Stmt& stmt) -> Block {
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

  KernelSite& site_;
  const VectorPlan plan_ = plan_vectors(site_.nest, site_.context.target);
  const ForLoop loop_ = site_.nest.loops.back();
  const Var thread_ = site_.names.fresh("thread", index_type);
  const Var part_ = site_.names.fresh("part", record_named("heddle::Sections"));
  const Var lane_ = site_.names.fresh("e", int_type);
  std::vector<Var> vectors_;  // One for each stream.
};

}  // namespace

Program vectorize(Program program, const PassContext& context) {
  return rewrite_kernels(std::move(program), context, [](KernelSite& site) {
    return site.kernel.root == RootOperation::Vectors ? Vectorizer(site).run() : site.unchanged();
  });
}

}  // namespace heddle
