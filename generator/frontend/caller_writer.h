// Writes the code that hands a launcher's arguments to the user's function, and calls it.
//
//   void fill(struct Grid* grid)    =>    struct Grid* grid;  heddle_trial_point(&grid);
//                                         heddle_trial_set(0, &(grid->n), sizeof(grid->n));  ..
//                                         if (heddle_trial_start()) heddle_function(grid);
#pragma once

#include <clang/AST/DeclCXX.h>
#include <clang/AST/Mangle.h>
#include <clang/AST/QualTypeNames.h>
#include <clang/AST/RecordLayout.h>
#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>

#include <map>
#include <regex>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "generator/frontend/caller.h"
#include "generator/frontend/imported.h"
#include "generator/frontend/semantics/operations.h"
#include "generator/frontend/translator/translator.h"

namespace heddle::frontend {

class CallerWriter {
 public:
  explicit CallerWriter(const clang::FunctionDecl& function)
      : function_(function),
        context_(function.getASTContext()),
        policy_(context_.getPrintingPolicy()) {
    policy_.SuppressUnwrittenScope = 1;
  }

  Caller write(const TranslatedFunction& translated) && {
    if (llvm::isa<clang::CXXConstructorDecl, clang::CXXDestructorDecl>(function_)) {
      return {"it is a constructor or a destructor"};
    }
    for (const ir::Parameter& it : translated.function.parameters) {
      if (!it.rows_of.empty())
        return {fmt::format("'{}' holds pointers, whose rows cannot be made up", it.view_of)};
    }
    const std::string call = declare_locals();
    std::string last_view;
    for (const auto& [capture, parameter] :
         llvm::zip(translated.captures, translated.function.parameters)) {
      if (parameter.view_of.empty() || parameter.view_of != last_view) bind(capture);
      last_view = parameter.view_of;
    }
    if (!caller_.obstacle.empty()) return {caller_.obstacle};
    caller_.needs_arrays_apart = translated.copies_ranges;
    caller_.last_calls = symbols_of(translated.last_calls);
    fill_containers();
    add_call(call);
    for (const auto& [text, container] : containers_) add("heddle_trial_clear({});", text);
    // A member function's variables are named as its own text names them.
    if (is_cxx()) caller_.body = std::regex_replace(caller_.body, std::regex("\\bthis\\b"), self);
    return std::move(caller_);
  }

 private:
  using Type = clang::QualType;

  // The arguments that stand for a vector or a span, or -1.
  struct Container {
    int data = -1;
    int size = -1;
  };

  static constexpr const char* self = "heddle_self";

  bool is_cxx() const { return context_.getLangOpts().CPlusPlus != 0; }
  int next_argument() const { return static_cast<int>(caller_.arguments.size()); }

  template <typename... Values>
  void add(fmt::format_string<Values...> line, Values&&... values) {
    caller_.body += "  " + fmt::format(line, std::forward<Values>(values)...) + "\n";
  }

  std::string spelled(Type type) const {
    return fmt::format("__typeof__({})", is_cxx() ? clang::TypeName::getFullyQualifiedName(
                                                        type.getCanonicalType(), context_, policy_,
                                                        /*WithGlobalNsPrefix=*/true)
                                                  : type.getAsString(policy_));
  }

  std::map<std::string, bool> symbols_of(
      const std::set<const clang::FunctionDecl*>& functions) const {
    std::map<std::string, bool> symbols;
    if (is_cxx()) symbols["__cxa_allocate_exception"] = true;
    for (const clang::FunctionDecl* it : functions)
      symbols[clang::ASTNameGenerator(context_).getName(it)] = is_in_system_header(*it);
    return symbols;
  }

  // Returns the text of the call.
  std::string declare_locals() {
    const std::string callee = is_cxx() ? declare_cxx_callee() : declare_c_callee();
    std::vector<std::string> passed;
    for (const clang::ParmVarDecl* parameter : function_.parameters()) {
      std::string name = parameter->getNameAsString();
      if (name.empty() || parameter->isParameterPack()) {
        name = fmt::format("heddle_unnamed_{}", passed.size());
      }
      const Type type = parameter->getType();
      if (!is_cxx()) {
        // The type of a pointer to rows may name other parameters.
        const bool is_opaque = type->isPointerType() && !type->getPointeeType()->isRecordType();
        add("{} {} = {{0}};", is_opaque ? "void*" : spelled(type.getUnqualifiedType()), name);
      } else {
        const std::string object = spelled(type.getNonReferenceType());
        add("{0}& {1} = *({0}*)heddle_trial_fresh();", object, name);
        if (type->isRValueReferenceType()) name = fmt::format("({}&&){}", object, name);
      }
      passed.push_back(name);
    }
    return fmt::format("{}({})", callee, fmt::join(passed, ", "));
  }

  std::string declare_c_callee() {
    const std::string name = function_.getNameAsString();
    // An inline definition alone emits no code.
    if (function_.isInlined() && function_.isExternallyVisible()) {
      caller_.declarations += fmt::format("extern __typeof__({0}) {0};\n", name);
    }
    // A parameter may have the function's name.
    add("__typeof__(&{0}) const heddle_function = {0};", name);
    return "heddle_function";
  }

  std::string declare_cxx_callee() {
    std::string name = "::";
    llvm::raw_string_ostream stream(name);
    function_.getNameForDiagnostic(stream, policy_, /*Qualified=*/true);
    const auto* method = llvm::dyn_cast<clang::CXXMethodDecl>(&function_);
    if (method == nullptr || method->isStatic()) return name;
    add("{0}* const {1} = ({0}*)heddle_trial_fresh();",
        spelled(method->getFunctionObjectParameterType()), self);
    return fmt::format("{}->{}", self, name);
  }

  void bind(const Capture& capture) {
    const Outer& origin = capture.origin;
    if (origin.root != nullptr && origin.root->isStaticLocal())
      caller_.obstacle = fmt::format("'{}' is a static local", origin.root->getName().str());
    if (origin.root != nullptr && origin.root->hasGlobalStorage()) provide(*origin.root);
    CallerArgument argument = layout_of(origin.type);
    llvm::SmallVector<llvm::StringRef> pointers;
    llvm::StringRef(origin.guard).split(pointers, " && ", -1, /*KeepEmpty=*/false);
    const bool is_cast = origin.is_computed && origin.is_untyped && !pointers.empty();
    const std::string text = is_cast ? pointers.pop_back_val().str() : origin.text;
    for (const llvm::StringRef pointer : pointers) {
      // A cast of a void* is the pointer before it over again.
      if (pointer.starts_with("((") || !bound_.insert(pointer.str()).second) continue;
      add("heddle_trial_point(&({}));", pointer.str());
    }
    if (!bound_.insert(text).second) {
      caller_.obstacle = fmt::format("'{}' is cast to two types", text);
    } else if (origin.is_computed && !is_cast) {
      bind_computed(origin, argument);
    } else if (text != "0") {
      argument.has_own_home = !capture.is_copy;
      bind_variable(text, capture);
    }
    caller_.arguments.push_back(std::move(argument));
  }

  void bind_variable(const std::string& text, const Capture& capture) {
    const Outer& origin = capture.origin;
    const bool is_constant = origin.root != nullptr && origin.root->hasGlobalStorage() &&
                             !origin.is_indirect && origin.type.isConstant(context_);
    if (origin.type->isIncompleteArrayType()) {
      caller_.obstacle = fmt::format("'{}' is declared without its size", text);
    } else if (is_constant && origin.type->isPointerType()) {
      caller_.obstacle = fmt::format("the constant '{}' cannot be pointed at other data", text);
    }
    // The text of a private array is a pointer to its first cell.
    const std::string place =
        origin.is_untyped && origin.type->isConstantArrayType()
            ? fmt::format("{}, {}", text, context_.getTypeSizeInChars(origin.type).getQuantity())
            : fmt::format("&({0}), sizeof({0})", text);
    const char* verb = capture.is_copy ? "set" : "hold";
    if (const auto stand_in = stand_ins_.find(origin.root);
        is_constant && stand_in != stand_ins_.end()) {
      add("if (heddle_trial_lies_in(&({0}), {1}, sizeof {1}))", name_of_global(*origin.root),
          stand_in->second);
      add("  heddle_trial_{}({}, {});\n  else", verb, next_argument(), place);
    }
    add("heddle_trial_{}({}, {});", is_constant ? "constant" : verb, next_argument(), place);
  }

  std::string name_of_global(const clang::VarDecl& variable) const {
    std::string name = is_cxx() ? "::" : "";
    llvm::raw_string_ostream stream(name);
    variable.getNameForDiagnostic(stream, policy_, /*Qualified=*/is_cxx());
    return name;
  }

  // Sees to it that the caller can name the global, and the linker find it.
  void provide(const clang::VarDecl& global) {
    if (!provided_.insert(&global).second) return;
    if (const auto accessor = accessor_of(global)) {
      if (accessor->empty())
        caller_.obstacle = fmt::format("its file cannot name '{}'", global.getNameAsString());
      return;
    }
    const clang::VarDecl& latest = *global.getMostRecentDecl();
    if (llvm::all_of(global.redecls(), [](const auto* it) { return it->isLocalExternDecl(); }))
      declare_again(latest);
    if (global.hasDefinition() == clang::VarDecl::DeclarationOnly &&
        global.getAnyInitializer() == nullptr && global.getTLSKind() == clang::VarDecl::TLS_None &&
        !latest.getType()->isIncompleteType()) {
      define_weakly(global, latest.getType());
    }
  }

  void declare_again(const clang::VarDecl& global) {
    std::string text =
        fmt::format("extern {} {};", spelled(global.getType()), global.getName().str());
    for (const auto* scope = global.getDeclContext(); scope != nullptr;
         scope = scope->getParent()) {
      if (const auto* it = llvm::dyn_cast<clang::NamespaceDecl>(scope))
        text = fmt::format("namespace {} {{ {} }}", it->getName().str(), text);
    }
    caller_.declarations += text + "\n";
  }

  // Writable bytes stand in for a global that no file defines, even a constant one.
  void define_weakly(const clang::VarDecl& global, Type type) {
    const std::string symbol = clang::ASTNameGenerator(context_).getName(&global);
    const std::string bytes = stand_ins_[&global] = "heddle_stand_in_" + llvm::toHex(symbol);
    caller_.declarations += fmt::format(
        "#ifndef {0}\n#define {0} {0}\nchar {0}[{1}] __attribute__((weak, aligned({2})));\n"
        "__asm__(\".weak {3}\\n.set {3}, {0}\");\n#endif\n",
        bytes, context_.getTypeSizeInChars(type).getQuantity(),
        context_.getDeclAlign(&global).getQuantity(), symbol);
  }

  void bind_computed(const Outer& origin, CallerArgument& argument) {
    if (!origin.source.empty()) return bind_source(origin);
    llvm::StringRef text = origin.text;
    argument.is_presence = text.starts_with("!!");
    if (argument.is_presence) return;
    argument.is_length = text.consume_back("size()");
    argument.has_own_home = !argument.is_length && text.consume_back("data()");
    if (!argument.is_length && !argument.has_own_home) {
      caller_.obstacle = fmt::format("it takes '{}' from an iterator or a list", origin.name);
      return;
    }
    const std::string whole =
        text.consume_back("->") ? fmt::format("(*{})", text.str()) : text.drop_back().str();
    Container& container = containers_[whole];
    (argument.is_length ? container.size : container.data) = next_argument();
  }

  void bind_source(const Outer& origin) {
    if (origin.source.ends_with(".base()") || !bound_.insert(origin.source).second)
      caller_.obstacle = fmt::format("'{}' is an iterator, or more than an end", origin.source);
    add("{{ {} heddle_value = 0;", spelled(origin.type));
    add("  heddle_trial_set({}, &heddle_value, sizeof heddle_value);", next_argument());
    add("  __typeof__({0}) heddle_source = {1};", origin.source, origin.source_value);
    add("  __builtin_memcpy((void*)&({0}), &heddle_source, sizeof({0})); }}", origin.source);
  }

  void fill_containers() {
    for (const auto& [text, container] : containers_) {
      add("heddle_trial_fill({}, {}, {});", text, container.data, container.size);
    }
  }

  void add_call(const std::string& call) {
    const Type returned = function_.getReturnType().getUnqualifiedType();
    if (returned->isVoidType()) {
      add("if (heddle_trial_start()) {};", call);
    } else {
      add("{0} heddle_result = ({0})0;", spelled(returned));
      add("heddle_trial_hold({}, &heddle_result, sizeof heddle_result);", next_argument());
      add("if (heddle_trial_start()) heddle_result = {};", call);
      caller_.arguments.push_back(layout_of(returned));
      caller_.arguments.back().has_own_home = true;
    }
    add("heddle_trial_end();");
  }

  CallerArgument layout_of(Type type) const {
    const Type element =
        context_.getBaseElementType(type->isPointerType() ? type->getPointeeType() : type);
    CallerArgument argument{.element_bytes = context_.getTypeSizeInChars(element).getQuantity(),
                            .alignment = context_.getTypeAlignInChars(element).getQuantity()};
    add_fields(element, {}, argument.fields);
    return argument;
  }

  // What has no meaning on the device is left out, like padding.
  void add_fields(Type type, CallerField place, std::vector<CallerField>& fields) const {
    if (const clang::ConstantArrayType* array = context_.getAsConstantArrayType(type)) {
      place.count = static_cast<int64_t>(context_.getConstantArrayElementCount(array));
      type = context_.getBaseElementType(type);
    }
    if (const auto* complex = type->getAs<clang::ComplexType>()) {
      place.count *= 2;
      type = complex->getElementType();
    }
    if (const clang::RecordDecl* record = half_of(type) ? nullptr : type->getAsRecordDecl()) {
      for (int64_t at = 0; at < place.count && !record->isUnion(); ++at) {
        add_members(*record, place.count > 1 ? fmt::format("{}[{}]", place.name, at) : place.name,
                    place.offset + at * context_.getTypeSizeInChars(type).getQuantity(), fields);
      }
      return;
    }
    place.scalar = scalar_of(type);
    if (place.scalar != ir::Scalar::Void) fields.push_back(std::move(place));
  }

  void add_members(const clang::RecordDecl& record, const std::string& name, int64_t offset,
                   std::vector<CallerField>& fields) const {
    const clang::ASTRecordLayout& layout = context_.getASTRecordLayout(&record);
    if (const auto* derived = llvm::dyn_cast<clang::CXXRecordDecl>(&record)) {
      for (const clang::CXXBaseSpecifier& base : derived->bases()) {
        const clang::CXXRecordDecl* it = base.getType()->getAsCXXRecordDecl();
        add_members(*it, name, offset + layout.getBaseClassOffset(it).getQuantity(), fields);
      }
    }
    for (const clang::FieldDecl* field : record.fields()) {
      if (field->isBitField()) continue;
      const auto own = static_cast<int64_t>(layout.getFieldOffset(field->getFieldIndex()) / 8);
      const std::string member = field->getNameAsString();
      add_fields(field->getType(), {member.empty() ? name : name + "." + member, offset + own},
                 fields);
    }
  }

  ir::Scalar scalar_of(Type type) const {
    using enum ir::Scalar;
    if (type->isBooleanType()) return Bool;
    if (const auto half = half_of(type)) return *half;
    const uint64_t bits = type->isIncompleteType() ? 0 : context_.getTypeSize(type);
    if (type->isRealFloatingType()) return bits == 32 ? F32 : bits == 64 ? F64 : Void;
    if (!type->isIntegralOrEnumerationType()) return Void;
    return integer_scalar(bits, type->isSignedIntegerOrEnumerationType()).value_or(Void);
  }

  const clang::FunctionDecl& function_;
  clang::ASTContext& context_;
  clang::PrintingPolicy policy_;
  Caller caller_;
  std::set<std::string> bound_;
  std::set<const clang::VarDecl*> provided_;
  std::map<const clang::VarDecl*, std::string> stand_ins_;
  std::map<std::string, Container> containers_;
};

}  // namespace heddle::frontend
