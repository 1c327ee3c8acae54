#include "generator/tools/explain/rewrite_log.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <span>
#include <utility>

#include "generator/parallelize/nests/map_threads.h"
#include "ir/rewrite.h"

namespace heddle::explain {
namespace {

using namespace ir;

Block kernels_in(const Program& program) {
  Block kernels;
  visit_stmts(program.host.body, [&](const Stmt& stmt) {
    if (stmt.as<Kernel>()) kernels.push_back(stmt);
  });
  return kernels;
}

SourceLocation tag(size_t number) { return {.column = static_cast<int>(number) + 1}; }

Program with_tagged_kernels(Program program) {
  size_t number = 0;
  program.host.body = rewrite_stmts(program.host.body, [&](const Stmt& stmt) -> Block {
    return {stmt.as<Kernel>() ? make(*stmt.as<Kernel>(), tag(number++)) : stmt};
  });
  return program;
}

void add_remarks(std::span<const Diagnostic> said, const SourceLocation& at, std::string_view pass,
                 std::vector<Rewrite>& rewrites) {
  for (const Diagnostic& it : said) {
    if (it.severity != Severity::Remark || place_of(it.location) != place_of(at)) continue;
    const bool declines = it.message.starts_with("not ") || it.message.starts_with("no ") ||
                          it.message.find("cell by cell:") != std::string::npos;
    const Rewrite rewrite{std::string(pass), it.message, !declines};
    if (!llvm::is_contained(rewrites, rewrite)) rewrites.push_back(rewrite);
  }
}

// Whether `heir` is the variant that a pass left for later ones, beside those that it spoke of.
bool is_passed_over(const Stmt& heir, const Kernel& parent, const Block& kernels) {
  const auto is_as_before = [&](const Stmt& it) {
    return it.as<Kernel>()->label == parent.label && it.as<Kernel>()->root == RootOperation::None;
  };
  return is_as_before(heir) && std::ranges::any_of(kernels, [&](const Stmt& sibling) {
           return place_of(sibling.location()) == place_of(heir.location()) &&
                  !is_as_before(sibling);
         });
}

}  // namespace

void RewriteLog::observe(const Pass& pass, const Program& after, const PassContext& context) {
  const std::span said = std::span(context.diagnostics.all()).subspan(heard_);
  const Block kernels = kernels_in(after);
  const auto label_of = [](const Stmt& it) { return it.as<Kernel>()->label; };
  if (pass.run == map_threads) mapping_pass_ = pass.name;
  if (rewrites_.empty()) {
    // The pass that forms kernels puts a nest's own before its fallbacks.
    rewrites_.resize(kernels.size());
    for (size_t at = 0; at < kernels.size(); ++at) {
      if (at == 0 || place_of(kernels[at].location()) != place_of(kernels[at - 1].location()))
        add_remarks(said, kernels[at].location(), pass.name, rewrites_[at]);
    }
  } else if (after.kernels.empty() &&
             (!said.empty() ||
              !std::ranges::equal(kernels, kernels_in(before_), {}, label_of, label_of))) {
    follow(pass, context);
  }
  heard_ += said.size();
  before_ = after;
}

void RewriteLog::follow(const Pass& pass, const PassContext& context) {
  Diagnostics said;
  const PassContext again{context.target, said, context.strict_fp, context.assume_no_overlap,
                          context.tuning};
  const Block parents = kernels_in(before_);
  const Block heirs = kernels_in(pass.run(with_tagged_kernels(before_), again));

  std::vector<std::vector<Rewrite>> inherited(heirs.size());
  for (size_t at = 0; at < heirs.size(); ++at) {
    const SourceLocation& location = heirs[at].location();
    if (location.file || location.column == 0) continue;
    const size_t parent = location.column - 1;
    inherited[at] = rewrites_[parent];
    // A team's threads lie along its sweep, whichever loop they were first given to.
    if (heirs[at].as<Kernel>()->root == RootOperation::Sweeps)
      std::erase_if(inherited[at], [&](const Rewrite& it) { return it.pass == mapping_pass_; });
    add_remarks(said.all(), location, pass.name, inherited[at]);
    if (is_passed_over(heirs[at], *parents[parent].as<Kernel>(), heirs)) {
      std::erase_if(inherited[at],
                    [&](const Rewrite& it) { return it.pass == pass.name && it.is_applied; });
    }
  }
  rewrites_ = std::move(inherited);
}

}  // namespace heddle::explain
