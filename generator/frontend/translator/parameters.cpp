// The launcher's parameters: their order, their arguments, and what is given back through them.
#include <fmt/core.h>

#include <algorithm>
#include <tuple>
#include <utility>

#include "generator/frontend/flow/variable_flow.h"
#include "generator/frontend/translator/translator.h"
#include "ir/checks.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"
#include "ir/uses.h"

namespace heddle::frontend {
namespace {

// `this`, then the function's own variables as they are declared, then globals by name.
auto rank_of(const Outer& outer) {
  const clang::VarDecl* root = outer.root;
  const auto* parameter = llvm::dyn_cast_or_null<clang::ParmVarDecl>(root);
  const int group = root == nullptr ? 0 : parameter != nullptr ? 1 : is_global(root) ? 3 : 2;
  unsigned position = 0;
  if (group == 1) position = parameter->getFunctionScopeIndex();
  if (group == 2) position = root->getLocation().getRawEncoding();
  return std::tuple(group, position, group == 3 ? root->getNameAsString() : "",
                    group == 3 ? root->getQualifiedNameAsString() : "", outer.path);
}

// Whether C lets a pointer to one type reach a value of the other.
bool may_alias(const ir::Type& pointer, const ir::Type& value) {
  return pointer.element_bytes() == 1 || (pointer.element_bytes() == value.element_bytes() &&
                                          pointer.element().is_float() == value.is_float());
}

}  // namespace

TranslatedFunction Translator::finish(ir::Block body) {
  if (cursor_cleared_ && cursor_tested_) {
    refuse("pointer-use", *cursor_cleared_,
           "this pointer cannot be null in code that compares or tests pointers",
           "keep an index, with -1 for none");
  }
  const auto ending = std::ranges::find_if(body, ir::is_failure);
  if (ending != body.end() && !ir::exits_early({body.begin(), ending})) {
    builder_.move_to(ending->location());
    refuse("host-only-code", {}, "this always ends the program, or throws", ways_out());
  }
  for (const auto& [key, copy] : array_copies_) {
    if (!ir::stored_arrays(body).contains(copy.var.name) && !ir::is_pointed_into(body, copy.var))
      continue;
    facts_.in_memory.insert(key);
    throw Restart{};
  }
  body = write_back(without_needless_extents(ir::concat({prologue_, body})));
  body = with_temporaries(body);
  drop_unused_inputs(body);
  if (flow_ != nullptr) drop_doubtful_restricts();
  std::ranges::sort(inputs_, {}, [](const Input& input) {
    return std::tuple(rank_of(input.origin), input.parameter.view_of, input.parameter.var.name);
  });
  TranslatedFunction translated{.function = {.name = name_of(*open_functions_.front()),
                                             .body = std::move(body),
                                             .location = builder_.location()},
                                .skipped_call = skipped_call_,
                                .copies_ranges = copies_ranges_,
                                .last_calls = last_calls_};
  if (open_functions_.front()->getIdentifier() != nullptr) {
    translated.function.name = open_functions_.front()->getNameAsString();
  }
  const ir::VarSet used = ir::used_vars(translated.function.body);
  for (const ir::ConstantTable& table : tables_) {
    if (used.contains(table.array.name)) translated.function.tables.push_back(table);
  }
  for (const Input& input : inputs_) {
    translated.function.parameters.push_back(input.parameter);
    translated.captures.push_back(capture_of(input));
  }
  return translated;
}

// Stores each outer scalar that was assigned, if anything may read it later.
ir::Block Translator::write_back(const ir::Block& body) {
  const ir::VarSet assigned = ir::assigned_vars(body);
  const size_t known = facts_.in_memory.size();
  ir::Block loads;
  ir::Block stores;
  std::vector<Input> kept;
  for (const Input& input : inputs_) {
    kept.push_back(input);
    const ir::Var& var = input.parameter.var;
    const Outer& origin = input.origin;
    if (!assigned.contains(var.name)) continue;
    const bool is_private = !is_reachable(origin);
    const VariableUse use =
        is_private && flow_ != nullptr ? flow_->use_of(*origin.root) : VariableUse{};
    if (is_private && !use.is_live) continue;
    if (var.type.is_pointer() || origin.is_computed) {
      ir::visit_stmts(body, [&](const ir::Stmt& stmt) {
        const auto* assign = stmt.as<ir::Assign>();
        if (assign != nullptr && assign->var == var) builder_.move_to(stmt.location());
      });
      refuse("outer-variable", {},
             fmt::format("the new value of '{}' cannot be given back from the device", origin.text),
             "change a local copy of it");
    }
    if (needs_memory(input)) facts_.in_memory.insert(origin.key());
    const ir::Var home = builder_.fresh(origin.name + "_home", ir::pointer_to(var.type.scalar));
    const ir::Expr first = ir::constant(ir::index_type, 0);
    // A value that comes as an argument can bound a loop.
    if (!use.is_read_first) {
      kept.pop_back();
      loads.push_back(ir::make(ir::Declare{var, ir::load(home, {first}, builder_.location())},
                               builder_.location()));
    }
    kept.push_back({{home, input.parameter.spelling}, origin});
    stores.push_back(ir::make(ir::Store{home, {first}, var}, builder_.location()));
  }
  if (facts_.in_memory.size() != known) throw Restart{};
  inputs_ = std::move(kept);
  ir::append(loads, ir::rewrite_stmts(body, [&](const ir::Stmt& stmt) {
               const auto* exit = stmt.as<ir::Exit>();
               ir::Block replaced =
                   exit != nullptr && exit->kind == ir::ExitKind::Return ? stores : ir::Block{};
               replaced.push_back(stmt);
               return replaced;
             }));
  ir::append(loads, stores);
  return loads;
}

// Whether a scalar must be written at once, and not held in a variable until the end.
bool Translator::needs_memory(const Input& written) const {
  if (written.origin.is_indirect || half_of(written.origin.type)) return true;
  return is_reachable(written.origin) && std::ranges::any_of(inputs_, [&](const Input& other) {
           const ir::Type& type = other.parameter.var.type;
           return type.is_pointer() && (other.is_copy || other.origin.is_indirect) &&
                  may_alias(type, written.parameter.var.type);
         });
}

// A copy of a struct reads all its fields, though few may be needed.
void Translator::drop_unused_inputs(ir::Block& body) {
  ir::VarSet used = ir::free_vars(body);
  const auto is_unused = [&](const Input& it) {
    return !it.is_required && !used.contains(it.parameter.var.name);
  };
  std::erase_if(inputs_, is_unused);
  if (std::ranges::all_of(inputs_, [](const Input& it) { return it.origin.path.empty(); })) return;
  ir::Block simplified = ir::simplify(body);
  used = ir::free_vars(simplified);
  if (std::erase_if(inputs_, is_unused) != 0) body = std::move(simplified);
}

// Code before a region may have derived another pointer from a restricted one.
void Translator::drop_doubtful_restricts() {
  const bool is_doubtful = std::ranges::any_of(inputs_, [&](const Input& it) {
    const Outer& origin = it.origin;
    if (!it.parameter.var.type.is_pointer() || (!it.is_copy && !origin.is_indirect)) return false;
    return !llvm::isa_and_nonnull<clang::ParmVarDecl>(origin.root) || !origin.path.empty() ||
           !is_unchanging(*origin.root);
  });
  if (!is_doubtful) return;
  for (Input& input : inputs_) input.parameter.is_restrict = false;
}

bool Translator::comes_before(const Outer& first, const Outer& second) {
  return rank_of(first) < rank_of(second);
}

// Whether a pointer in the translated code, or anything after it, could see the object.
bool Translator::is_reachable(const Outer& outer) const {
  if (outer.is_indirect || outer.root->hasGlobalStorage()) return true;
  if (outer.root->getDeclContext() != open_functions_.front() ||
      outer.root->getType().isDestructedType() != Type::DK_none) {
    return true;
  }
  return flow_ != nullptr && flow_->use_of(*outer.root).escapes;
}

Capture Translator::capture_of(const Input& input) const {
  const Outer& origin = input.origin;
  const std::string address = origin.guarded("&" + origin.text);
  if (!input.is_copy) {
    const std::string text = origin.type->isArrayType() ? origin.guarded(origin.text) : address;
    return {text, {}, origin.root, origin, /*is_copy=*/false, origin.reads};
  }
  std::string text = origin.text;
  if (const auto* enumeration = origin.type->getAs<clang::EnumType>()) {
    const Type integer = enumeration->getDecl()->getIntegerType().getCanonicalType();
    text = fmt::format("({}){}", integer.getAsString(policy_of(context_)), text);
  }
  Outer passed = origin;
  if (const clang::RecordDecl* half = origin.type->getAsRecordDecl()) {
    const llvm::StringRef name = half->getName();
    // A build may have turned the conversion operators off.
    text = fmt::format("{}({})",
                       name == "__half"         ? "__half2float"
                       : name == "hip_bfloat16" ? "float"
                                                : "__bfloat162float",
                       text);
    passed.type = context_.FloatTy;
    passed.is_computed = true;
    passed.is_untyped = false;
    passed.source = std::exchange(passed.text, text);
    passed.source_value = name.str() + "(heddle_value)";
  }
  const bool is_constant = !origin.is_indirect && origin.type.isConstQualified();
  const bool may_change = !origin.is_computed && !is_constant && is_reachable(origin);
  return {origin.guarded(text), may_change ? address : "", origin.root, passed,
          /*is_copy=*/true,     origin.reads_for_value()};
}

}  // namespace heddle::frontend
