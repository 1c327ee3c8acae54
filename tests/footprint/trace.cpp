#include "tests/footprint/trace.h"

#include <optional>
#include <stdexcept>
#include <utility>
#include <vector>

#include "ir/intrinsics.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"

namespace heddle::footprint {
namespace {

using namespace ir;

// A pointer's value is its array's place in `arrays_`.
class Machine {
 public:
  Machine(const Function& function, std::map<std::string, int64_t> arguments)
      : values_(std::move(arguments)) {
    arrays_.emplace_back("null");
    for (const Parameter& parameter : function.parameters) {
      if (parameter.var.type.is_pointer()) add_array(parameter.var);
    }
    try {
      run(function.body);
    } catch (const GivenUp&) {
      trace_.gave_up = true;
    }
  }

  const Trace& trace() const { return trace_; }

 private:
  struct GivenUp {};
  using Cell = std::pair<int64_t, int64_t>;
  using Outcome = std::optional<ExitKind>;

  void add_array(const Var& var) {
    values_[var.name] = std::ssize(arrays_);
    arrays_.push_back(var.name);
  }

  Cell touch(const Expr& array, const Expr& subscript, Cells* also = nullptr,
             bool is_certain = true) {
    const Cell cell{value(array), value(subscript)};
    if (array.type().is_pointer()) {
      (is_certain ? trace_.touched : trace_.possible)[arrays_.at(cell.first)].insert(cell.second);
      if (also) (*also)[arrays_.at(cell.first)].insert(cell.second);
    }
    return cell;
  }

  int64_t content(const Cell& cell) const {
    if (const auto found = memory_.find(cell); found != memory_.end()) return found->second;
    if (values_.contains("rising") && arrays_.at(cell.first) == "x") return 3 * cell.second;
    const auto seed = static_cast<uint64_t>(cell.first * 1009 + cell.second) * 0x9E3779B97F4A7C15;
    return static_cast<int64_t>((seed ^ (seed >> 29)) * 0xD6E8FEB86659FD93 >> 61) - 2;
  }

  int64_t range_call(const Call& call) {
    const bool overwrites = call.intrinsic == Intrinsic::Overwrite;
    std::set<int64_t> contents;
    for (int64_t at = value(call.arguments[2]); at <= value(call.arguments[3]); ++at) {
      contents.insert(content(touch(call.arguments[1], constant(index_type, at),
                                    overwrites ? &trace_.overwritten : &trace_.peeked)));
    }
    if (contents.empty()) throw std::runtime_error("the range is empty");
    return call.intrinsic == Intrinsic::LeastCell ? *contents.begin() : *contents.rbegin();
  }

  int64_t loaded(const Load& it) {
    const Cell cell = touch(it.array, it.subscripts[0]);
    if (!memory_.contains(cell)) trace_.old[arrays_.at(cell.first)].insert(cell.second);
    return content(cell);
  }

  int64_t runtime_call(const Call& call) {
    using enum Intrinsic;
    const Intrinsic name = call.intrinsic;
    if (name == AllOnDevice) return 0;
    if (name == FirstAttempt) return values_.contains("retry") ? 0 : 1;
    const bool is_certain = name == Read || name == Write || name == Peek;
    if (++trace_.reports > 1'000'000) throw std::runtime_error("the footprint does not end");
    if (name == GiveUp) throw GivenUp{};
    if (call.arguments.size() == 4) return range_call(call);
    const std::map<Intrinsic, Cells*> kinds{{Read, nullptr},          {MayRead, nullptr},
                                            {Write, &trace_.written}, {MayWrite, &trace_.written},
                                            {Peek, &trace_.peeked},   {MayPeek, &trace_.peeked}};
    Cells* kind = kinds.at(name);
    return content(touch(call.arguments[1], call.arguments[2], kind, is_certain));
  }

  int64_t value(const Expr& expr) {
    if (const auto number = constant_value(expr)) return *number;
    if (const auto* it = expr.as<Var>()) return values_.at(it->name);
    if (const auto* it = expr.as<Load>()) return loaded(*it);
    if (const auto* it = expr.as<Call>()) return runtime_call(*it);
    if (const auto* it = expr.as<Cast>()) return wrap_to(expr.type(), value(it->operand));
    if (const auto* it = expr.as<Select>()) {
      return value(value(it->condition) ? it->if_true : it->if_false);
    }
    if (const auto* it = expr.as<Binary>()) {
      if (it->op == BinaryOp::And) return value(it->left) && value(it->right);
      if (it->op == BinaryOp::Or) return value(it->left) || value(it->right);
    }
    const auto to_constant = [&](const Expr& it) {
      return constant(it.type().is_pointer() ? index_type : it.type(), value(it));
    };
    return evaluate(map_operands(expr, to_constant)).value();
  }

  Outcome run(const Block& block) {
    for (const Stmt& stmt : block) {
      if (const Outcome outcome = run(stmt)) return outcome;
    }
    return std::nullopt;
  }

  Outcome run(const ForLoop& loop) {
    for (int64_t at = value(loop.begin); at < value(loop.end); ++at) {
      values_[loop.counter.name] = at;
      const Outcome outcome = run(loop.body);
      if (outcome == ExitKind::Return) return outcome;
      if (outcome == ExitKind::Break) break;
    }
    return std::nullopt;
  }

  Outcome run(const While& loop) {
    for (; value(loop.condition); run(loop.next)) {
      const Outcome outcome = run(loop.body);
      if (outcome == ExitKind::Return) return outcome;
      if (outcome == ExitKind::Break) break;
    }
    return std::nullopt;
  }

  Outcome run(const Stmt& stmt) {
    if (const auto* it = stmt.as<ForLoop>()) return run(*it);
    if (const auto* it = stmt.as<While>()) return run(*it);
    if (const auto* it = stmt.as<Exit>()) return it->kind;
    if (const auto* it = stmt.as<IfThenElse>()) {
      return run(value(it->condition) ? it->then_body : it->else_body);
    }
    if (const auto* it = stmt.as<Declare>()) {
      values_.erase(it->var.name);
      if (it->value) values_.emplace(it->var.name, value(it->value));
    }
    if (const auto* it = stmt.as<Assign>()) values_[it->var.name] = value(it->value);
    if (const auto* it = stmt.as<Allocate>()) add_array(it->array);
    if (const auto* it = stmt.as<Evaluate>()) value(it->call);
    if (const auto* it = stmt.as<Store>()) {
      const int64_t stored = value(it->value);
      memory_[touch(it->array, it->subscripts[0], &trace_.written)] = stored;
    }
    return std::nullopt;
  }

  std::map<std::string, int64_t> values_;
  std::vector<std::string> arrays_;
  std::map<Cell, int64_t> memory_;
  Trace trace_;
};

}  // namespace

Trace trace(const Function& function, const std::map<std::string, int64_t>& arguments) {
  return Machine(function, arguments).trace();
}

Cells hulls(Cells cells) {
  for (auto& [array, indices] : cells) indices = {*indices.begin(), *indices.rbegin()};
  return cells;
}

}  // namespace heddle::footprint
