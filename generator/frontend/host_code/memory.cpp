// Objects, what is known of their cells, and how that survives branches and loops.
#include <fmt/core.h>

#include "generator/frontend/host_code/summarizer.h"
#include "generator/frontend/imported.h"

namespace heddle::frontend {
namespace {

// A signal handler sets its flag wherever the program is, so that must not enter the runtime.
bool may_signal(clang::QualType type) {
  const auto* alias = type->getAs<clang::TypedefType>();
  return type->isAtomicType() ||
         (type.isVolatileQualified() &&
          (alias == nullptr || alias->getDecl()->getName() != "sig_atomic_t"));
}

}  // namespace

Summary Summarizer::finish(llvm::function_ref<void()> work) {
  try {
    work();
  } catch (const TooLarge&) {
    script_.steps.clear();
    unseen();
  }
  if (calls_ == 1) {
    for (Step& it :
         llvm::drop_begin(script_.steps, std::min(first_step_of_call_, script_.steps.size()))) {
      if (it.word == "call") break;
      it.precedes_call = !it.is_in_loop;
    }
  }
  if (summary_.has_io) script_.steps.insert(script_.steps.begin(), {"batch"});
  summary_.announcement = script_.finished();
  summary_.writes = llvm::any_of(
      script_.steps, [](const Step& it) { return it.word == "write" || it.word == "put"; });
  return std::move(summary_);
}

void Summarizer::step(std::string_view word, std::vector<Term> operands, bool is_quiet) {
  script_.add({word, std::move(operands), {}, is_quiet, loops_ > 0});
}

void Summarizer::unseen() {
  summary_.calls_unseen = true;
  if (script_.steps.empty() || script_.steps.back().word != "unseen") step("unseen");
}

void Summarizer::may_be_unseen(std::string_view word, const Value& address) {
  const Term number = as_number(address);
  if (!number.is_known() || number.is_range) return unseen();
  summary_.may_call_unseen = true;
  step(word, {number});
}

Summarizer::Value Summarizer::new_object(Home home, Term start, Term bytes, bool is_quiet) {
  objects_.push_back({home, std::move(start), std::move(bytes), is_quiet});
  return {Term::of(0), objects_.size() - 1};
}

Summarizer::Value Summarizer::new_variable(const clang::VarDecl& variable) {
  const bool is_private = variable.getType()->isScalarType() && !around_.escapes(variable);
  return new_object(is_private ? Home::Private : Home::Local);
}

Summarizer::Value Summarizer::address_of(const clang::ValueDecl& declaration) {
  const Activation& active = activations_.back();
  if (const auto found = active.addresses.find(&declaration); found != active.addresses.end())
    return found->second;
  if (const auto* binding = dyn_cast<clang::BindingDecl>(&declaration)) {
    if (active.function != nullptr || active.addresses.contains(binding->getDecomposedDecl()))
      return evaluate(binding->getBinding());
    if (binding->getBinding()->refersToBitField()) return {};
    return {script_.argument(fmt::format("__builtin_addressof({})", binding->getName().str()))};
  }
  const auto* variable = dyn_cast<clang::VarDecl>(&declaration);
  if (variable == nullptr) return isa<clang::FunctionDecl>(declaration) ? library_ : Value{};
  if (active.function != nullptr && variable->hasLocalStorage())
    return variable->isUsableInConstantExpressions(context_) ? library_ : Value{};
  if (variable->isExternC() &&
      llvm::is_contained({"stdin", "stdout", "stderr"}, variable->getName()))
    return library_;
  if (variable->hasGlobalStorage()) variable = variable->getCanonicalDecl();
  if (!outer_variables_.contains(variable)) {
    const Value address = outer_variable(*variable);
    outer_variables_[variable] = address;
  }
  return outer_variables_[variable];
}

Summarizer::Value Summarizer::outer_variable(const clang::VarDecl& variable) {
  const Type type = variable.getMostRecentDecl()->getType();
  const bool is_cxx = context_.getLangOpts().CPlusPlus != 0;
  std::string name = variable.getNameAsString();
  if (is_global(&variable) && is_cxx && !variable.isLocalExternDecl()) {
    name = "::";
    llvm::raw_string_ostream stream(name);
    variable.getNameForDiagnostic(stream, policy_of(context_), /*Qualified=*/true);
  }
  const bool has_name =
      variable.getIdentifier() != nullptr && !accessor_of(variable) && around_.can_name(variable);
  const auto argument = [&](const std::string& text) {
    return has_name ? script_.argument(text) : Term{};
  };
  if (has_name) note_extents(variable, name);
  const std::string address = is_cxx ? "__builtin_addressof(" + name + ")" : "&" + name;
  if (type->isReferenceType()) return {argument(address)};
  const bool is_private = variable.hasLocalStorage() && !around_.escapes(variable);
  if (is_private && type->isScalarType())
    return new_object(Home::Private, width_of(type) != 0 ? argument(name) : Term{});
  if (variable.getStorageClass() == clang::SC_Register && !is_cxx) return new_object(Home::Local);
  const Term bytes = bytes_of(type);
  const bool is_quiet =
      variable.hasLocalStorage()
          ? !around_.registered.contains(&variable)
          : bytes.constant.value_or(least_resident_bytes) < least_resident_bytes ||
                Type(type).isConstantStorage(context_, false, false);
  // A constant in a class may have no definition to take the address of.
  const bool has_address = !variable.isStaticDataMember() || !type.isConstQualified();
  const Value object = new_object(Home::Named, has_address ? argument(address) : Term{}, bytes,
                                  is_quiet || is_in_system_header(variable));
  objects_.back().is_terminal =
      is_in_system_header(variable) &&
      llvm::is_contained({"cout", "cerr", "clog", "cin"}, variable.getName());
  return object;
}

// The lengths in a variable's type were fixed when it was declared.
void Summarizer::note_extents(const clang::VarDecl& variable, const std::string& name) {
  std::string text = name;
  for (Type type = variable.getType().getNonReferenceType();
       type->isPointerType() || type->isArrayType(); text.insert(0, "*")) {
    const clang::ArrayType* array = context_.getAsArrayType(type);
    if (const auto* variable_length = llvm::dyn_cast_or_null<clang::VariableArrayType>(array)) {
      // A row may be empty.
      opaque_values_[variable_length->getSizeExpr()] = {script_.apply(
          "/", script_.argument("sizeof " + text), script_.argument("sizeof *" + text))};
    }
    type = array != nullptr ? array->getElementType() : type->getPointeeType();
  }
}

void Summarizer::evaluate_extents(Type type) {
  while (type->isVariablyModifiedType() && (type->isPointerType() || type->isArrayType())) {
    if (type->getAs<clang::TypedefType>() != nullptr) return;
    const clang::ArrayType* array = context_.getAsArrayType(type);
    const auto* variable_length = llvm::dyn_cast_or_null<clang::VariableArrayType>(array);
    if (variable_length != nullptr && variable_length->getSizeExpr() != nullptr) {
      const Value length = evaluate(variable_length->getSizeExpr());
      opaque_values_[variable_length->getSizeExpr()] = length;
    }
    type = array != nullptr ? array->getElementType() : type->getPointeeType();
  }
}

Term Summarizer::bytes_of(Type type) {
  if (const auto bytes = constant_bytes(type, context_)) return Term::of(*bytes);
  const clang::ArrayType* array = context_.getAsArrayType(type);
  Term length;
  if (const auto* it = llvm::dyn_cast_or_null<clang::VariableArrayType>(array))
    length = opaque_values_.lookup(it->getSizeExpr()).offset;
  if (const auto* it = llvm::dyn_cast_or_null<clang::ConstantArrayType>(array))
    length = Term::of(it->getSExtSize());
  return length.is_known() ? script_.apply("*", length, bytes_of(array->getElementType())) : Term{};
}

// 0 for the types whose values are not followed.
Width Summarizer::width_of(Type type) const {
  if (type->isPointerType() || type->isReferenceType() || type->isNullPtrType()) return 8;
  if (!type->isIntegralOrEnumerationType() || type->isBitIntType() || type.isVolatileQualified())
    return 0;
  const auto bytes = static_cast<int>(*constant_bytes(type, context_));
  if (bytes >= 8) return bytes == 8 ? 8 : 0;
  return type->isSignedIntegerOrEnumerationType() ? -bytes : bytes;
}

bool Summarizer::is_in(const Value& value, Home home) const {
  return value.object && objects_[*value.object].home == home;
}

bool Summarizer::has_cells(const Value& address) const {
  return address.object && !is_in(address, Home::Named) && !is_in(address, Home::Library);
}

Term Summarizer::as_number(const Value& value) {
  if (!value.object) return value.offset;
  if (!is_in(value, Home::Named)) return {};
  return script_.apply("+", objects_[*value.object].start, value.offset);
}

Term Summarizer::truth_of(const Value& value) {
  if (is_in(value, Home::Local) || is_in(value, Home::Private)) return Term::of(1);
  const Term number = as_number(value);
  if (!number.is_known()) return Term::either_truth();
  const bool is_truth =
      number.text.ends_with(" <") || number.text.ends_with(" =") || number == Term::either_truth();
  return is_truth ? number : script_.negation(script_.negation(number));
}

Summarizer::Value Summarizer::moved(const Value& address, const Term& bytes) {
  return {script_.apply("+", address.offset, bytes), address.object};
}

Term Summarizer::distance(const Value& from, const Value& to) {
  if (from.object == to.object) return script_.apply("-", to.offset, from.offset);
  return script_.apply("-", as_number(to), as_number(from));
}

Summarizer::Value Summarizer::selected(const Term& truth, const Value& if_true,
                                       const Value& if_false) {
  if (truth.constant) return *truth.constant != 0 ? if_true : if_false;
  if (if_true.object == if_false.object)
    return {script_.selected(truth, if_true.offset, if_false.offset), if_true.object};
  // Nothing lies at so low an address, so the runtime finds nothing to do.
  const auto number = [&](const Value& it) {
    return is_in(it, Home::Library) ? Term::of(1) : as_number(it);
  };
  return {script_.selected(truth, number(if_true), number(if_false))};
}

// `word` is "read", "write" or "kill".
void Summarizer::touch(std::string_view word, const Value& address, const Term& bytes) {
  if (is_in(address, Home::Library)) return;
  if (is_in(address, Home::Heap) && calls_ > 0) return touch(word, {}, {});
  if (has_cells(address)) {
    if (word == "read") return;
    if (is_in(address, Home::Heap)) step("new");
    const size_t object = *address.object;
    if (!address.offset.constant || !bytes.constant || is_in(address, Home::Private))
      return forget(object);
    const int64_t begin = *address.offset.constant;
    std::erase_if(cells_, [&](const auto& it) {
      return it.first.first == object && it.first.second < begin + *bytes.constant &&
             begin < it.first.second + std::abs(it.second.width);
    });
    return;
  }
  Term start = as_number(address);
  Term length = bytes;
  if (!start.is_known() || !length.is_known()) {
    if (word == "kill") word = "write";
    start = address.object ? objects_[*address.object].start : Term{};
    length = address.object ? objects_[*address.object].bytes : Term{};
  }
  const bool is_quiet = address.object && objects_[*address.object].is_quiet;
  if (!is_quiet || (start.is_known() && length.is_known())) step(word, {start, length}, is_quiet);
}

Summarizer::Value Summarizer::fetch(const Value& address, Width width, bool is_announced) {
  if (is_in(address, Home::Library)) return width == 8 ? library_ : Value{};
  const Term start = as_number(address);
  if (start.is_known() && !start.is_range) {
    const bool is_quiet = is_announced || (address.object && objects_[*address.object].is_quiet);
    return {script_.result_of({"get", {start, Term::of(width)}, {}, is_quiet, loops_ > 0})};
  }
  if (!is_announced) touch("read", address, Term::of(std::abs(width)));
  if (!has_cells(address) || !address.offset.constant) return {};
  const std::optional<Cell> cell = cell_at(cells_, {*address.object, *address.offset.constant});
  return cell && (cell->width == width || cell->width == 0) ? cell->value : Value{};
}

Summarizer::Value Summarizer::read(const Value& address, Type type) {
  if (!has_cells(address) && may_signal(type)) step("signal");
  if (const Width width = width_of(type)) {
    const Value value = fetch(address, width);
    return value == library_ && type->isIntegerType() ? Value{} : value;
  }
  touch("read", address, bytes_of(type));
  return {};
}

void Summarizer::write(const Value& address, Type type, const Value& value) {
  if (!has_cells(address) && may_signal(type)) step("signal");
  const Width width = width_of(type);
  const Term cell = as_number(address),
             number = loops_ == 0 && width != 0 ? as_number(value) : Term{};
  if (cell.is_known() && number.is_known()) {
    step("put", {cell, Term::of(std::abs(width)), number},
         address.object && objects_[*address.object].is_quiet);
  } else {
    touch("write", address, type->isReferenceType() ? Term::of(8) : bytes_of(type));
  }
  keep(address, width, value);
}

void Summarizer::keep(const Value& address, Width width, const Value& value) {
  if (width != 0 && has_cells(address) && address.offset.constant)
    cells_[{*address.object, *address.offset.constant}] = {value, width};
}

// Small records, such as iterators and views, keep their values.
void Summarizer::copy(const Value& to, const Value& from, Type type) {
  constexpr int64_t most_followed_bytes = 64;
  const Term bytes = bytes_of(type);
  touch("read", from, bytes);
  std::vector<std::pair<Term, Cell>> parts;
  const std::function<void(Type, const Value&)> add_parts = [&](Type part, const Value& at) {
    if (const Width width = width_of(part))
      parts.push_back({at.offset, {fetch(moved(from, at.offset), width, true), width}});
    const clang::RecordDecl* record = part->getAsRecordDecl();
    if (record == nullptr || record->isUnion()) return;
    if (const auto* derived = dyn_cast<clang::CXXRecordDecl>(record);
        derived != nullptr && derived->getNumBases() == 1 && !derived->isDynamicClass())
      add_parts(derived->bases_begin()->getType(), at);
    for (const clang::FieldDecl* field : record->fields()) {
      if (!field->isBitField()) add_parts(field->getType(), field_of(at, *field));
    }
  };
  if (has_cells(to) && bytes.constant.value_or(INT64_MAX) <= most_followed_bytes)
    add_parts(type, {Term::of(0)});
  touch("write", to, bytes);
  for (const auto& [offset, cell] : parts) keep(moved(to, offset), cell.width, cell.value);
}

void Summarizer::forget(size_t object) {
  std::erase_if(cells_, [&](const auto& it) { return it.first.first == object; });
  if (objects_[object].home == Home::Private) cells_[{object, 0}] = {};
}

std::optional<Summarizer::Cell> Summarizer::cell_at(const Cells& cells,
                                                    const Cells::key_type& key) const {
  if (const auto found = cells.find(key); found != cells.end()) return found->second;
  const Object& object = objects_[key.first];
  return object.home == Home::Private ? std::optional(Cell{{object.start}}) : std::nullopt;
}

void Summarizer::branch(const Term& truth, llvm::function_ref<void()> if_true,
                        llvm::function_ref<void()> if_false) {
  if (truth.constant) return *truth.constant != 0 ? if_true() : if_false();
  const Cells before = cells_;
  const size_t objects = objects_.size(), temporaries = temporaries_.size();
  const auto run_if = [&](const Term& test, llvm::function_ref<void()> work) {
    step("if", {test});
    work();
    step("end");
    return std::exchange(cells_, before);
  };
  const Cells first = run_if(truth, if_true);
  const Cells second = run_if(script_.negation(truth), if_false);
  for (Doomed& it : llvm::drop_begin(temporaries_, temporaries)) it.is_conditional = true;
  Cells keys = first;
  keys.insert(second.begin(), second.end());
  cells_.clear();
  for (const auto& [key, cell] : keys) {
    const std::optional<Cell> one = cell_at(first, key), other = cell_at(second, key);
    if (one && other && (one->width == other->width || one->width * other->width == 0)) {
      cells_[key] = {selected(truth, one->value, other->value), cell.width};
    } else if (key.first >= objects && objects_[key.first].home != Home::Private) {
      cells_[key] = cell;  // Only its own branch knows of the object.
    }
  }
}

std::set<size_t> Summarizer::changed_since(const Cells& before, size_t objects) const {
  std::set<size_t> changed;
  for (const Cells* side : {&before, &cells_}) {
    for (const auto& [key, cell] : *side) {
      const bool is_older = key.first < objects || objects_[key.first].home == Home::Private;
      const std::optional<Cell> was = cell_at(before, key), is = cell_at(cells_, key);
      if (is_older && was && was->value != Value{} && (!is || is->value != was->value))
        changed.insert(key.first);
    }
  }
  return changed;
}

// Follows one trip that stands for any, by forgetting the objects that trips change.
void Summarizer::repeat(llvm::function_ref<void()> trip) {
  ++loops_;
  for (;;) {
    const Cells before = cells_;
    const size_t steps = script_.steps.size(), objects = objects_.size(), calls = calls_;
    trip();
    const std::set<size_t> changed = changed_since(before, objects);
    cells_ = before;
    if (changed.empty() && (calls > 0 || calls_ == 0)) break;
    script_.steps.resize(steps);
    for (const size_t object : changed) forget(object);
  }
  --loops_;
}

}  // namespace heddle::frontend
