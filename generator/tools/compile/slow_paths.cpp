#include "generator/tools/compile/slow_paths.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <utility>

#include "generator/emit/function_printer.h"
#include "generator/parallelize/nests/kernel_pass.h"
#include "generator/target/string_literal.h"
#include "generator/tools/compile/plain_text.h"
#include "ir/intrinsics.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"

namespace heddle {
namespace {

using namespace ir;

bool holds_loop(const Stmt& stmt) { return contains_stmt<ForLoop, While>({stmt}); }

bool is_on_one_thread(const Launch& launch) {
  return evaluate(launch.grid) == 1 && evaluate(launch.block) == 1;
}

const IfThenElse* as_guard(const Stmt& stmt) {
  const auto* it = stmt.as<IfThenElse>();
  const auto* last = it && it->else_body.size() == 1 ? it->else_body.front().as<Launch>() : nullptr;
  return it && (it->has_fallback() || (last && last->is_last_resort)) ? it : nullptr;
}

bool has_warning(const Function& kernel, const Diagnostics& said) {
  const auto is_warned = [&](const SourceLocation& at) {
    return std::ranges::any_of(said.all(), [&](const Diagnostic& it) {
      return it.code == "one-thread" && it.location.file == at.file &&
             it.location.line == at.line && it.location.column == at.column;
    });
  };
  return is_warned(kernel.location) ||
         count_stmts(kernel.body, [&](const Stmt& it) { return is_warned(it.location()); }) > 0;
}

// Where its first loop stands, if it may return before that.
std::optional<ptrdiff_t> end_of_gate(const Function& kernel) {
  const auto loop = std::ranges::find_if(kernel.body, holds_loop);
  if (!contains_stmt<Exit>(Block(kernel.body.begin(), loop))) return {};
  return loop - kernel.body.begin();
}

Expr has_work(const Function& kernel, const Launch& launch) {
  const ForLoop once{Names(kernel).fresh("once", int_type), constant(int_type, 0),
                     constant(int_type, 1)};
  const Stmt tested = if_it_has_work({{once}, kernel.body}, {}, {});
  if (!tested.as<IfThenElse>()) return constant(bool_type, 1);
  Substitution arguments;
  for (size_t at = 0; at < kernel.parameters.size(); ++at)
    arguments[kernel.parameters[at].var.name] = launch.arguments[at];
  return substitute(tested.as<IfThenElse>()->condition, arguments);
}

class Handler {
 public:
  Handler(Program program, const SlowKernels& slow, SlowPathPolicy policy, const Target& target)
      : program_(std::move(program)), slow_(slow), policy_(policy), target_(target) {
    for (const Declare& it : stmts_in<Declare>(program_.host.body)) {
      if (it.value) definitions_[it.var.name] = it.value;
    }
  }

  Program run() && {
    program_.host.body = handled(program_.host.body, false);
    if (policy_.refuses) {
      program_.host.body = simplify(program_.host.body);
      std::erase_if(program_.kernels, [&](const Function& it) {
        return slow_.contains(it.name) && !end_of_gate(it);
      });
    }
    for (Function& kernel : program_.kernels) {
      if (slow_.contains(kernel.name) && end_of_gate(kernel)) leave_mark(kernel);
    }
    return std::move(program_);
  }

 private:
  bool is_slow(const Launch& launch) const { return slow_.contains(launch.kernel); }

  Block handled(const Block& block, bool follows_guard) {
    Block code;
    for (const Stmt& stmt : block) {
      const IfThenElse* branch = as_guard(stmt);
      if (stmt.as<Launch>() && is_slow(*stmt.as<Launch>())) {
        append(code, handled(stmt, follows_guard));
      } else if (branch && contains_stmt<Launch>(branch->else_body,
                                                 [&](const Launch& it) { return is_slow(it); })) {
        code.push_back(
            make(IfThenElse{policy_.reports_to ? noted(branch->condition) : branch->condition,
                            handled(branch->then_body, follows_guard),
                            handled(branch->else_body, true), branch->role},
                 stmt.location()));
      } else {
        code.push_back(
            map_bodies(stmt, [&](const Block& body) { return handled(body, follows_guard); }));
      }
    }
    return code;
  }

  // The runtime remembers the last test that failed.
  Expr noted(const Expr& guard) const {
    if (const auto* both = as_binary(guard, BinaryOp::And))
      return all_of({noted(both->left), noted(both->right)});
    constexpr size_t longest_reason = 100;
    const std::string words = in_words({guard, false}, definitions_);
    const std::string otherwise = string_literal(
        words.size() <= longest_reason ? words : "at these sizes its iterations may share cells");
    return call(bool_type, fmt::format("heddle_runtime::Guard{{{}}}", otherwise), {guard});
  }

  Block handled(const Stmt& stmt, bool follows_guard) {
    Launch launch = *stmt.as<Launch>();
    const Function& kernel = *std::ranges::find(program_.kernels, launch.kernel, &Function::name);
    const bool is_gated = end_of_gate(kernel).has_value();
    std::string why =
        follows_guard ? "nullptr" : string_literal("its iterations may depend on one another");
    if (is_gated && launch.is_last_resort)
      why = string_literal("its data failed the test in " + kernel.name);
    std::string path;
    std::string reaction(refusal_hook);
    if (PlaceTable* table = policy_.reports_to) {
      path = fmt::format("heddle_runtime::SlowPath{{heddle_runtime::place_in({}, {}), {}}}",
                         table->name, table->places.size(), why);
      table->places.push_back(short_place(stmt.location()));
      reaction = path + (policy_.refuses ? ".refuse" : ".take");
    }
    const Block react = {make(Evaluate{call(void_type, reaction, {})})};
    if (!is_gated) {
      Block code = either(has_work(kernel, launch), react, {}, BranchRole::HasWork);
      if (!policy_.refuses) code.push_back(stmt);
      return code;
    }
    const bool is_on_cpu = target_.platform == Platform::Cpu;
    // The runtime reads these marks when the call ends, so that no launch waits.
    if (!policy_.refuses && !is_on_cpu) {
      launch.arguments.push_back(call(mark_type_, path + ".marks", {}));
      return {make(launch, stmt.location())};
    }
    const Var marks = names_.fresh("slow_runs", mark_type_);
    launch.arguments.emplace_back(marks);
    const Expr count = is_on_cpu ? load(marks, {constant(index_type, 0)})
                                 : call(int_type, Intrinsic::Fetch, {marks});
    if (!is_on_cpu) {
      append_once(program_.caveats,
                  {CaveatKind::WaitsForStream,
                   "May wait for the stream to learn whether a guard holds, so it cannot be "
                   "captured in a graph."});
    }
    return concat(
        {cleared_flag(marks, target_),
         {make(launch, stmt.location()), make(IfThenElse{cast(bool_type, count), react})}});
  }

  void leave_mark(Function& kernel) const {
    const Var marks = Names(kernel).fresh("slow_runs", mark_type_);
    const Expr first = constant(index_type, 0);
    const auto loops = kernel.body.begin() + *end_of_gate(kernel);
    const auto mark =
        kernel.body.insert(loops, make(Store{marks, {first}, load(marks, {first}) + 1}));
    if (policy_.refuses) {
      kernel.body = simplify(Block(kernel.body.begin(), mark + 1));
      kernel.summary = "Tells the launcher if only one thread could run the loops.";
    }
    kernel.parameters.push_back({marks});
  }

  Program program_;
  const SlowKernels& slow_;
  SlowPathPolicy policy_;
  const Target& target_;
  Names names_{program_.host};
  Substitution definitions_;
  const Type mark_type_ = pointer_to(Scalar::I32);
};

class Finder {
 public:
  Finder(const Program& program, const Diagnostics& said) : program_(program), said_(said) {}

  // Where a guard has just failed, a loop that keeps its order is given no warning.
  void search(const Block& block, const std::set<std::string>& rivals, bool follows_guard) {
    for (const Stmt& stmt : block) {
      if (const IfThenElse* guard = as_guard(stmt)) {
        search(guard->then_body, rivals, false);
        std::set<std::string> more = rivals;
        for (const Launch& it : stmts_in<Launch>(guard->then_body)) {
          if (!found.contains(it.kernel)) more.insert(it.kernel);
        }
        search(guard->else_body, more, true);
      } else if (const auto* launch = stmt.as<Launch>(); launch && is_on_one_thread(*launch)) {
        const Function& it = *std::ranges::find(program_.kernels, launch->kernel, &Function::name);
        if (std::ranges::any_of(it.body, holds_loop) &&
            (launch->is_last_resort || follows_guard || has_warning(it, said_))) {
          found[it.name].rivals.insert(rivals.begin(), rivals.end());
          found[it.name].is_gated = launch->is_last_resort && end_of_gate(it);
        }
      } else {
        for (const Block* body : bodies_of(stmt)) search(*body, rivals, follows_guard);
      }
    }
  }

  SlowKernels found;

 private:
  const Program& program_;
  const Diagnostics& said_;
};

}  // namespace

SlowKernels slow_kernels_of(const Program& lowered, const Diagnostics& said) {
  Finder finder(lowered, said);
  finder.search(lowered.host.body, {}, false);
  return std::move(finder.found);
}

Program with_slow_paths_handled(Program lowered, const SlowKernels& slow, SlowPathPolicy policy,
                                const Target& target) {
  if (slow.empty()) return lowered;
  return Handler(std::move(lowered), slow, policy, target).run();
}

std::string short_place(const SourceLocation& location) {
  if (!location.file) return "";
  return fmt::format("{}:{}", std::filesystem::path(location.file->name).filename().string(),
                     location.line);
}

}  // namespace heddle
