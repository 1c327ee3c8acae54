#include "generator/analysis/earliest_order.h"

#include <isl/ast_build.h>
#include <isl/cpp.h>
#include <isl/options.h>
#include <isl/schedule.h>

#include <algorithm>
#include <map>
#include <string>
#include <utility>

#include "generator/analysis/integers/isl_notation.h"
#include "generator/analysis/sweeps.h"
#include "generator/target/thresholds/budgets.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"
#include "ir/uses.h"

namespace heddle {
namespace {

using namespace ir;

size_t statement_of(const isl::set& instances) {
  return number_in(isl_set_get_tuple_name(instances.get()));
}

// Pairs of instances that touch one cell, one of them to write it, in the order written.
isl::union_map dependences_of(const AffineModel& model, const isl::union_set& instances) {
  const auto parsed = [&](const std::string& relations) {
    return isl::union_map(instances.ctx(), with_parameters(model.parameters.size(), relations))
        .intersect_domain(instances)
        .coalesce();
  };
  const isl::union_map writes = parsed(model.writes);
  const isl::union_map order = parsed(model.order);
  const isl::union_map conflicts = writes.apply_range(writes.unite(parsed(model.reads)).reverse());
  const isl::union_map earlier =
      isl::manage(isl_union_map_lex_lt_union_map(order.copy(), order.copy()));
  return conflicts.unite(conflicts.reverse()).intersect(earlier).coalesce();
}

// Whether some statement does not lie on a cycle with all the others.
bool comes_apart(const isl::union_map& dependences, size_t statements) {
  std::vector<std::vector<bool>> reaches(statements, std::vector<bool>(statements));
  dependences.foreach_map([&](const isl::map& it) {
    if (!it.is_empty()) reaches[statement_of(it.domain())][statement_of(it.range())] = true;
  });
  for (size_t by = 0; by < statements; ++by) {
    for (std::vector<bool>& from : reaches) {
      for (size_t to = 0; to < statements && from[by]; ++to) from[to] = from[to] || reaches[by][to];
    }
  }
  for (size_t other = 1; other < statements; ++other) {
    if (!reaches[0][other] || !reaches[other][0]) return true;
  }
  return false;
}

// Gives each statement below `node` a nest of its own counters, under a mark with its name.
isl::schedule_node with_own_nests(isl::schedule_node node, const isl::union_set& instances) {
  std::map<size_t, isl::set> statements;
  instances.foreach_set([&](const isl::set& it) { statements.emplace(statement_of(it), it); });
  isl::union_set_list filters(node.ctx(), 0);
  for (const auto& [number, set] : statements) filters = filters.add(set);
  node = isl::manage(isl_schedule_node_cut(node.release()));
  if (statements.empty()) return node;
  node = node.insert_sequence(filters);
  int child = 0;
  for (const auto& [number, set] : statements) {
    node = node.child(child++).child(0);
    if (set.tuple_dim() > 0) {
      const isl::multi_aff own =
          isl::multi_aff::identity_on_domain(set.space()).reset_range_tuple_id();
      node = node.insert_partial_schedule(isl::multi_union_pw_aff(isl::multi_pw_aff(own)));
    }
    node = node.insert_mark("S" + std::to_string(number)).parent().parent();
  }
  return node;
}

// Keeps the tree down to where no dependence is left, and what lies below is parallel.
isl::schedule_node trimmed(isl::schedule_node node, const isl::union_map& dependences) {
  const bool may_cut = node.has_parent() && !node.isa<isl::schedule_node_filter>();
  if (may_cut) {
    const isl::union_set instances = isl::manage(isl_schedule_node_get_domain(node.get()));
    const isl::union_map steps = node.prefix_schedule_union_map().intersect_domain(instances);
    if (dependences.intersect(steps.apply_range(steps.reverse())).is_empty())
      return with_own_nests(node, instances);
    if (node.isa<isl::schedule_node_leaf>()) throw Unfit{};
  }
  if (node.isa<isl::schedule_node_band>()) {
    const auto band = node.as<isl::schedule_node_band>();
    if (isl_schedule_node_get_schedule_depth(node.get()) + band.n_member() > 1) throw Unfit{};
    node = band.member_set_ast_loop_atomic(0);
  }
  for (int child = 0; child < static_cast<int>(node.n_children()); ++child)
    node = trimmed(node.child(child), dependences).parent();
  return node;
}

// isl's own algorithm, where it finds no outer parallel loop, first carries each statement's
// dependences on itself. That gives steps with no skew, which Feautrier's alone does not.
isl::schedule_node steps_for(const isl::union_set& instances, const isl::union_map& dependences) {
  const auto constraints =
      isl::schedule_constraints::on_domain(instances).set_validity(dependences);
  try {
    return trimmed(constraints.set_coincidence(dependences).compute_schedule().root(), dependences);
  } catch (const Unfit&) {
    isl_options_set_schedule_algorithm(instances.ctx().get(), ISL_SCHEDULE_ALGORITHM_FEAUTRIER);
    return trimmed(constraints.compute_schedule().root(), dependences);
  }
}

// Two of a statement's own loops that change places, by their depths as written.
using Interchanges = std::map<size_t, std::pair<int, int>>;

isl::schedule_node interchanged(const isl::schedule_node& root, const Interchanges& interchanges) {
  return root.map_descendant_bottom_up([&](const isl::schedule_node& node) {
    if (!node.isa<isl::schedule_node_mark>()) return node;
    const isl::id mark = isl::manage(isl_schedule_node_mark_get_id(node.get()));
    const auto found = interchanges.find(number_in(mark.name()));
    if (found == interchanges.end()) return node;
    const auto [outer, inner] = found->second;
    const auto own = node.child(0).as<isl::schedule_node_band>().partial_schedule();
    return isl::manage(isl_schedule_node_delete(node.child(0).release()))
        .insert_partial_schedule(own.set_at(outer, own.at(inner)).set_at(inner, own.at(outer)))
        .parent();
  });
}

// Turns isl's syntax tree into IR.
class LoopWriter {
 public:
  LoopWriter(const AffineModel& model, const Interchanges& made, Names& names)
      : model_(model), made_(made), names_(names) {}

  Block block_of(const isl::ast_node& node) {
    if (node.isa<isl::ast_node_block>()) {
      Block block;
      node.as<isl::ast_node_block>().children().foreach (
          [&](const isl::ast_node& it) { append(block, block_of(it)); });
      return block;
    }
    if (node.isa<isl::ast_node_if>()) {
      const auto it = node.as<isl::ast_node_if>();
      return {make(IfThenElse{value_of(it.cond()), block_of(it.then_node()),
                              it.has_else_node() ? block_of(it.else_node()) : Block{}})};
    }
    if (node.isa<isl::ast_node_mark>()) {
      const auto it = node.as<isl::ast_node_mark>();
      marked_ = &model_.statements[number_in(it.id().name())];
      Block block = block_of(it.node());
      marked_ = nullptr;
      return block;
    }
    if (node.isa<isl::ast_node_for>()) return loop_of(node.as<isl::ast_node_for>());
    return instance_of(node.as<isl::ast_node_user>().expr().as<isl::ast_expr_op>());
  }

  // Whether the nests under the next marks stand in a band of steps, whose loop isl may leave out.
  std::vector<size_t> outer_dimensions;
  // Those that would bring neighbouring threads closer in memory. Skewed loops bound one another,
  // so no later pass can make them.
  Interchanges wanted;

 private:
  Block loop_of(const isl::ast_node_for& node) {
    const std::string iterator = node.iterator().as<isl::ast_expr_id>().id().name();
    const Expr first = value_of(node.init());
    if (node.is_degenerate()) {
      values_[iterator] = first;
      return block_of(node.body());
    }
    const size_t statement = marked_ ? marked_ - model_.statements.data() : 0;
    const int depth = marked_ ? written_depth(statement, iterator) : 0;
    // isl may write more loops for a statement than the source has.
    if (depth < 0 || depth >= std::ssize(model_.statements[statement].loops)) throw Unfit{};
    const Stmt& written = model_.statements[statement].loops[depth];
    ForLoop loop{
        names_.fresh(marked_ ? stem_of(written.as<ForLoop>()->counter.name) : "wave", index_type)};
    const auto test = node.cond().as<isl::ast_expr_op>();
    const Expr end = plus(value_of(test.arg(1)), test.isa<isl::ast_expr_op_le>() ? 1 : 0);
    const int64_t step = *constant_value(value_of(node.inc()));
    loop.begin = step == 1 ? first : constant(index_type, 0);
    loop.end = step == 1 ? end : (end - first + (step - 1)) / step;
    values_[iterator] = step == 1 ? Expr(loop.counter) : first + loop.counter * step;
    loop.body = block_of(node.body());
    loop.binding = marked_ ? Binding::Promised : Binding::Serial;
    depths_[loop.counter.name] = depth;
    const auto* inner = loop.body.size() == 1 ? loop.body.front().as<ForLoop>() : nullptr;
    if (marked_ && inner && is_better_inside(loop, *inner))
      wanted.emplace(statement, std::pair(depth, depths_.at(inner->counter.name)));
    return {make(loop, written.location())};
  }

  int written_depth(size_t statement, const std::string& iterator) const {
    const auto depth = static_cast<int>(number_in(iterator) - outer_dimensions[statement]);
    const auto found = made_.find(statement);
    if (found == made_.end()) return depth;
    const auto [outer, inner] = found->second;
    if (depth == outer) return inner;
    return depth == inner ? outer : depth;
  }

  bool is_better_inside(ForLoop outer, const ForLoop& inner) const {
    if (!depths_.contains(inner.counter.name) || contains_stmt<ForLoop>(inner.body)) return false;
    if (!uses(inner.begin + inner.end, outer.counter)) return false;
    outer.body = inner.body;
    return scattered_bytes(outer, 0) < scattered_bytes(inner, 0);
  }

  // Keeps a minimum outermost, where the analyses look for it.
  static Expr plus(const Expr& value, int64_t more) {
    const auto* it = as_binary(value, BinaryOp::Min);
    if (it) return minimum(plus(it->left, more), plus(it->right, more));
    return collect_terms(simplify(value + more));
  }

  Block instance_of(const isl::ast_expr_op& call) {
    const AffineStatement& statement =
        model_.statements[number_in(call.arg(0).as<isl::ast_expr_id>().id().name())];
    Substitution counters;
    for (size_t at = 0; at < statement.loops.size(); ++at) {
      const Var& counter = statement.loops[at].as<ForLoop>()->counter;
      counters[counter.name] = cast(counter.type, value_of(call.arg(static_cast<int>(at) + 1)));
    }
    return simplify(names_.renewed(substitute(statement.body, counters)));
  }

  Expr value_of(const isl::ast_expr& expr) const {
    return heddle::value_of(expr, [&](const std::string& name) {
      return name.starts_with('p') ? model_.parameters[number_in(name)] : values_.at(name);
    });
  }

  const AffineModel& model_;
  const Interchanges& made_;
  Names& names_;
  std::map<std::string, int> depths_;  // As written, of the loops that are done.
  const AffineStatement* marked_ = nullptr;
  std::map<std::string, Expr> values_;  // Of isl's iterators.
};

Block loops_of(const isl::schedule_node& root, LoopWriter& writer, size_t statements) {
  writer.outer_dimensions.resize(statements);
  root.foreach_descendant_top_down([&](const isl::schedule_node& node) {
    if (node.isa<isl::schedule_node_mark>()) {
      const isl::id mark = isl::manage(isl_schedule_node_mark_get_id(node.get()));
      writer.outer_dimensions[number_in(mark.name())] =
          isl_schedule_node_get_schedule_depth(node.get());
    }
    return true;
  });
  return writer.block_of(isl::ast_build(root.ctx()).node_from(root.schedule()));
}

std::optional<Block> reorder(isl_ctx* context, const AffineModel& model, bool must_come_apart,
                             Names& names) {
  std::string sets;
  for (const AffineStatement& statement : model.statements) sets += statement.instances + "; ";
  const isl::union_set instances(context, with_parameters(model.parameters.size(), sets));
  const isl::union_map dependences = dependences_of(model, instances);
  if (must_come_apart && !comes_apart(dependences, model.statements.size())) return {};
  const isl::schedule_node root = steps_for(instances, dependences);

  const Interchanges none;
  LoopWriter first(model, none, names);
  Block loops = loops_of(root, first, model.statements.size());
  if (first.wanted.empty()) return loops;
  LoopWriter second(model, first.wanted, names);
  return loops_of(interchanged(root, first.wanted), second, model.statements.size());
}

}  // namespace

std::optional<Block> in_earliest_order(const AffineModel& model, bool must_come_apart,
                                       Names& names) {
  const auto has_loop = [](const AffineStatement& it) { return !it.loops.empty(); };
  if (model.statements.empty() || !std::ranges::all_of(model.statements, has_loop)) return {};
  if (must_come_apart && model.statements.size() == 1) return {};
  const IslContext context = isl_with_budget(thresholds::reordering_operations);
  isl_options_set_schedule_outer_coincidence(context.get(), 1);
  isl_options_set_schedule_serialize_sccs(context.get(), 1);
  try {
    return reorder(context.get(), model, must_come_apart, names);
  } catch (const isl::exception&) {
    return {};
  } catch (const Unfit&) {
    return {};
  }
}

}  // namespace heddle
