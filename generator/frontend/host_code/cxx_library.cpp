// The parts of the C++ library whose bodies are out of sight, or too involved to follow.
#include <clang/AST/DeclTemplate.h>

#include "generator/frontend/host_code/summarizer.h"

namespace heddle::frontend {
namespace {

enum class Kind : uint8_t { Other, Vector, String, Stream, Error, Table };

const clang::ClassTemplateSpecializationDecl* instance_in_library(clang::QualType type) {
  const auto* record =
      llvm::dyn_cast_or_null<clang::ClassTemplateSpecializationDecl>(type->getAsCXXRecordDecl());
  return record != nullptr && is_in_system_header(*record) ? record : nullptr;
}

clang::QualType first_argument(clang::QualType type) {
  return instance_in_library(type)->getTemplateArgs()[0].getAsType();
}

Kind kind_of(clang::QualType type);

// A map or a set whose nodes hold no array that the device could have, and that calls no user code.
bool is_table_of_numbers(clang::QualType type) {
  const auto* record = instance_in_library(type);
  if (record == nullptr) return false;
  return llvm::all_of(llvm::enumerate(record->getTemplateArgs().asArray()), [](const auto& it) {
    if (it.value().getKind() != clang::TemplateArgument::Type) return false;
    const clang::QualType part = it.value().getAsType();
    const clang::CXXRecordDecl* policy = part->getAsCXXRecordDecl();
    if (policy == nullptr) return part->isArithmeticType();
    return it.index() == 0
               ? kind_of(part) == Kind::String
               : policy->isInStdNamespace() &&
                     llvm::is_contained({"less", "greater", "hash", "equal_to", "allocator"},
                                        policy->getName());
  });
}

// Only the layouts that begin with a pointer to the cells.
Kind kind_of(clang::QualType type) {
  const clang::CXXRecordDecl* record = type->getAsCXXRecordDecl();
  if (record == nullptr || !record->isInStdNamespace() || !record->hasDefinition())
    return Kind::Other;
  const clang::ASTContext& context = record->getASTContext();
  const llvm::StringRef name = record->getName();
  const std::optional<int64_t> bytes = constant_bytes(type, context);
  if (name == "vector" || name == "basic_string") {
    const auto arguments = instance_in_library(type)->getTemplateArgs().asArray();
    const clang::CXXRecordDecl* allocator = arguments.back().getAsType()->getAsCXXRecordDecl();
    const clang::QualType cell = first_argument(type);
    if (!allocator->isInStdNamespace() || allocator->getName() != "allocator") return Kind::Other;
    if (name != "vector") return bytes == 32 && cell->isCharType() ? Kind::String : Kind::Other;
    const clang::CXXRecordDecl* part = cell->getAsCXXRecordDecl();
    const bool is_plain = cell.isTriviallyCopyableType(context) &&
                          (part == nullptr || part->isAggregate() || part->isInStdNamespace());
    return bytes == 24 && is_plain ? Kind::Vector : Kind::Other;
  }
  if (name.ends_with("map") || name.ends_with("set"))
    return is_table_of_numbers(type) ? Kind::Table : Kind::Other;
  if ((name.starts_with("basic_") && name.ends_with("stream") && !name.contains("span")) ||
      name == "ios_base" || name == "basic_ios")
    return Kind::Stream;
  return name.ends_with("_error") || name == "out_of_range" || name == "invalid_argument"
             ? Kind::Error
             : Kind::Other;
}

// Whether Summarizer::use_by_type knows all that a library function can reach through it.
bool is_understood(clang::QualType type) {
  type = type.getNonReferenceType();
  if (type->isArrayType()) return is_understood(type->getAsArrayTypeUnsafe()->getElementType());
  if (type->isPointerType()) {
    const clang::QualType target = type->getPointeeType();
    return target->isVoidType() || (target->isCharType() && target.isConstQualified());
  }
  const clang::CXXRecordDecl* record = type->getAsCXXRecordDecl();
  if (record == nullptr) return type->isScalarType();
  return kind_of(type) != Kind::Other ||
         (record->isInStdNamespace() &&
          (record->isEmpty() || record->getName().starts_with("_Set") ||
           llvm::is_contained({"complex", "initializer_list"}, record->getName())));
}

// An engine or a distribution, whose state is all within it.
bool draws_numbers(clang::QualType type) {
  const clang::CXXRecordDecl* record = type->getAsCXXRecordDecl();
  return record != nullptr && record->isInStdNamespace() && record->hasDefinition() &&
         record->isTriviallyCopyable() &&
         (record->getName().ends_with("_engine") || record->getName().ends_with("_distribution"));
}

}  // namespace

clang::QualType cell_behind(clang::QualType iterator) {
  const auto* record = instance_in_library(iterator);
  if (record != nullptr && record->getName() == "__normal_iterator")
    iterator = first_argument(iterator);
  return iterator->isPointerType() ? iterator->getPointeeType() : clang::QualType();
}

std::optional<Summarizer::Value> Summarizer::call_cxx_library(const clang::FunctionDecl& callee,
                                                              const Value& self,
                                                              Arguments arguments,
                                                              const std::vector<Value>& values,
                                                              const Value& target) {
  using namespace clang;
  if (!is_in_system_header(callee)) return std::nullopt;
  const std::string name = callee.getNameAsString();
  if (callee.isNoReturn() && (name.starts_with("__throw_") || name.ends_with("assert_fail"))) {
    step("maybe");
    return Value{};
  }
  const auto* method = dyn_cast<CXXMethodDecl>(&callee);
  if (method != nullptr && method->isStatic() && name == "now") {
    step("clock");
    return Value{};
  }
  if (method == nullptr) {
    if (const auto value = call_algorithm(callee, arguments, values, target)) return value;
  }
  const bool has_self = method != nullptr && !method->isStatic();
  const Type own = has_self ? method->getFunctionObjectParameterType() : Type();
  const auto is_number_or_source = [](const Expr* it) {
    return it->getType()->isArithmeticType() || draws_numbers(it->getType());
  };
  if (has_self && draws_numbers(own) && llvm::all_of(arguments, is_number_or_source) &&
      (callee.getReturnType()->isVoidType() || callee.getReturnType()->isArithmeticType())) {
    for (const auto& [argument, value] : llvm::zip(arguments, values)) {
      if (argument->isGLValue()) use_by_type(value, argument->getType());
    }
    use_by_type(self, own);
    return Value{};
  }
  const Type returned = callee.getReturnType().getNonReferenceType();
  const auto is_textual = [](Type it) {
    return llvm::is_contained({Kind::String, Kind::Stream}, kind_of(it));
  };
  const auto* constructor = dyn_cast<CXXConstructorDecl>(&callee);
  const Kind kind = has_self ? kind_of(own) : Kind::Other;
  if (kind == Kind::Vector && isa<CXXDestructorDecl>(callee)) {
    use_container(self, own, "kill");
    return Value{};
  }
  // The other members of a vector and of a string only look at it, or hand its cells over.
  const bool moves =
      has_self && (method->isMoveAssignmentOperator() || name == "swap" ||
                   (constructor != nullptr &&
                    (constructor->isMoveConstructor() || arguments.empty() ||
                     (arguments.size() == 1 && arguments[0]->getType()->isRecordType() &&
                      arguments[0]->getType()->getAsCXXRecordDecl()->isEmpty()))));
  const bool only_looks = llvm::is_contained({"operator[]",
                                              "at",
                                              "data",
                                              "c_str",
                                              "size",
                                              "length",
                                              "empty",
                                              "begin",
                                              "end",
                                              "cbegin",
                                              "cend",
                                              "front",
                                              "back",
                                              "capacity",
                                              "get_allocator",
                                              "pop_back",
                                              "_M_range_check",
                                              "_M_data",
                                              "_M_data_ptr",
                                              "_M_move_assign"},
                                             name);
  if ((kind == Kind::Vector && moves) ||
      (kind != Kind::Stream && kind != Kind::Table && only_looks))
    return std::nullopt;
  const bool is_known = has_self ? kind != Kind::Other
                                 : is_textual(returned) || llvm::any_of(arguments, [&](auto* it) {
                                     return is_textual(it->getType());
                                   });
  const auto is_manipulator = [](const Expr* it) {
    const auto* named = dyn_cast<DeclRefExpr>(it->IgnoreParenImpCasts());
    return named != nullptr && isa<FunctionDecl>(named->getDecl()) &&
           is_in_system_header(*named->getDecl());
  };
  const bool is_transfer = kind == Kind::Stream && (name == "read" || name == "write");
  const auto is_element = [&](const Expr* it) {
    return kind == Kind::Vector &&
           context_.hasSameUnqualifiedType(it->getType(), first_argument(own));
  };
  const auto is_iterator = [&](const Expr* it) {
    const Type cell = kind == Kind::Vector && it->isPRValue() ? cell_behind(it->getType()) : Type();
    return !cell.isNull() && cell->isArithmeticType() && first_argument(own)->isArithmeticType();
  };
  if (!is_known || !llvm::all_of(arguments, [&](const Expr* it) {
        return is_transfer || is_understood(it->getType()) || is_manipulator(it) ||
               is_element(it) || is_iterator(it);
      }))
    return std::nullopt;

  // Its last two iterators are a range. Any other is a place in the vector itself.
  std::vector<Value> ends;
  for (const auto& [argument, value] : llvm::zip(arguments, values)) {
    if (is_iterator(argument))
      ends.push_back(argument->getType()->isRecordType() ? fetch(value, 8) : value);
  }
  if (ends.size() > 1) touch("read", ends.end()[-2], distance(ends.end()[-2], ends.back()));
  if (is_transfer) touch(name == "read" ? "write" : "read", values[0], as_number(values[1]));
  for (const auto& [argument, value] : llvm::zip(arguments, values)) {
    if (is_transfer || is_manipulator(argument)) continue;
    const Type type = argument->getType();
    // A count or an end may go with characters that have no terminator.
    if (type->isPointerType() && !is_iterator(argument) && argument != arguments.back()) {
      const Type next = (&argument)[1]->getType();
      // Only a string's own functions put a position before the count.
      const bool is_counted = kind != Kind::String && next->isIntegerType();
      if (!next->isRecordType()) touch("read", value, is_counted ? as_number((&value)[1]) : Term{});
    }
    if (argument->isGLValue() || type->isRecordType()) use_by_type(value, type);
    if (type->isPointerType() && type->getPointeeType()->isCharType() && !is_iterator(argument))
      read_text(argument->isGLValue() ? read(value, type) : value);
  }
  if (kind == Kind::Vector && name == "push_back" && loops_ == 0 && !has_cells(self)) {
    append_to_vector(self, own);
    return Value{};
  }
  if (has_self && constructor == nullptr) use_by_type(self, own);
  if (constructor != nullptr) give_fresh_cells(self, own);
  if (callee.getReturnType()->isRecordType()) give_fresh_cells(target, returned);
  if (!callee.getReturnType()->isReferenceType()) return Value{};
  if (has_self && context_.hasSameUnqualifiedType(returned, own)) return self;
  if (kind == Kind::Table) return library_;
  return kind_of(returned) == Kind::Stream && !values.empty() ? (has_self ? self : values.front())
                                                              : Value{};
}

// As any function of the library may, that is given the object.
void Summarizer::use_by_type(const Value& value, Type type) {
  const bool is_constant = type.isConstant(context_);
  const Kind kind = kind_of(type);
  if (kind == Kind::Stream) {
    summary_.has_io = true;
    if (value.object && objects_[*value.object].is_terminal) return;
    step("signal");
    // A stream of no more special a type may have a buffer in the program's own memory.
    if (!has_cells(value) &&
        llvm::is_contained({"basic_ostream", "basic_istream", "basic_iostream"},
                           type->getAsCXXRecordDecl()->getName()))
      may_be_unseen("iostream", value);
    return;
  }
  if (kind == Kind::Vector || kind == Kind::String)
    use_container(value, type, is_constant ? "read" : "write");
  is_constant ? touch("read", value, bytes_of(type)) : give_fresh_cells(value, type);
}

void Summarizer::use_container(const Value& address, Type type, std::string_view word) {
  const Value cells = fetch(address, 8);
  const auto field = [&](int64_t offset) { return fetch(moved(address, Term::of(offset)), 8); };
  const Term bytes = kind_of(type) == Kind::String
                         ? script_.apply("+", as_number(field(8)), Term::of(1))
                         : distance(cells, field(word == "read" ? 8 : 16));
  if (bytes.constant == 0) return;
  word == "kill" ? release(word, cells, bytes) : touch(word, cells, bytes);
}

// The other cells move only if it is full.
void Summarizer::append_to_vector(const Value& address, Type type) {
  const Value end = fetch(moved(address, Term::of(8)), 8);
  const Term room = distance(end, fetch(moved(address, Term::of(16)), 8));
  branch(
      script_.apply("<", Term::of(0), room),
      [&] { touch("write", end, bytes_of(first_argument(type))); },
      [&] {
        use_container(address, type, "write");
        step("new");
      });
  touch("write", address, bytes_of(type));
}

void Summarizer::give_fresh_cells(const Value& address, Type type) {
  touch("write", address, bytes_of(type));
  const Kind kind = kind_of(type);
  if (kind != Kind::Vector && kind != Kind::String) return;
  step("new");
  keep(address, 8, new_object(kind == Kind::String ? Home::Local : Home::Heap));
}

}  // namespace heddle::frontend
