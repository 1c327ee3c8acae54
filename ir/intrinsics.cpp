#include "ir/intrinsics.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "ir/records.h"

namespace heddle::ir {
namespace {

using namespace traits;

// A result or a parameter.
struct Slot {
  enum Kind : uint8_t { Typed, Any, Whole, Real, Same, Pointer, Vector };
  enum Count : uint8_t { One, Optional, Many };

  Kind kind = Typed;
  Type type;
  PointerUse use = PointerUse::None;
  Count count = One;

  // `tied` is the one type of a call's Real and Same slots, once it is known.
  bool takes(const Type& given, std::optional<Type>& tied) const {
    switch (kind) {
      case Typed: return given == type;
      case Any: return given != void_type;
      case Whole: return given.is_integer();
      case Pointer: return given.is_pointer() && (use < PointerUse::Writes || !given.read_only);
      case Vector: return given.form == Form::Vector;
      default:
        if (!tied) tied = given;
        return given == tied && (kind == Same || given.is_float());
    }
  }
};

struct Row {
  std::string_view spelling;
  unsigned traits = 0;
  std::vector<Slot> slots;  // The result, then the parameters.

  const Slot* parameter(size_t at) const {
    if (at + 1 < slots.size()) return &slots[at + 1];
    return slots.back().count == Slot::Many ? &slots.back() : nullptr;
  }
};

std::vector<Row> all_rows() {
  const auto typed = [](const Type& type) { return Slot{Slot::Typed, type}; };
  const auto optional = [](const Slot& it) {
    return Slot{it.kind, it.type, it.use, Slot::Optional};
  };
  const auto many = [](const Slot& it) { return Slot{it.kind, it.type, it.use, Slot::Many}; };
  // clang-format off
  const Slot nothing = typed(void_type), truth = typed(bool_type), i32 = typed(int_type),
             u32 = typed(unsigned_type), i64 = typed(index_type);
  const Slot dim3 = typed(records::dim3), span = typed(records::span),
             sections = typed(records::sections), axis = typed(records::axis),
             grid = typed(records::grid), workgroup = typed(records::workgroup);
  const Slot any{Slot::Any}, whole{Slot::Whole}, real{Slot::Real}, same{Slot::Same},
             vector{Slot::Vector};
  const Slot pointer{Slot::Pointer}, in{Slot::Pointer, {}, PointerUse::Reads},
             out{Slot::Pointer, {}, PointerUse::Writes},
             in_out{Slot::Pointer, {}, PointerUse::Updates};
  return {
      {"", 0, {any, many({Slot::Any, {}, PointerUse::Updates})}},
#define ROW(name, spelling, traits, ...) {spelling, traits, {__VA_ARGS__}},
#include "ir/intrinsics.def"
#undef ROW
  };
  // clang-format on
}

const std::vector<Row>& rows() {
  static const std::vector<Row> all = all_rows();
  return all;
}

const Row& row_of(Intrinsic intrinsic) { return rows().at(static_cast<size_t>(intrinsic)); }

}  // namespace

Expr call(const Type& type, Intrinsic intrinsic, std::vector<Expr> arguments,
          std::vector<Expr> template_arguments, std::vector<Type> type_arguments) {
  return Expr({type, Call{{},
                          std::move(arguments),
                          std::move(template_arguments),
                          std::move(type_arguments),
                          intrinsic}});
}

std::vector<Type> libm_signature(Intrinsic function, const Type& real) {
  return mapped(row_of(function).slots,
                [&](const Slot& it) { return it.kind == Slot::Real ? real : it.type; });
}

const Call* as_call(const Expr& expr, Intrinsic intrinsic) {
  const auto* it = expr.as<Call>();
  return it && it->intrinsic == intrinsic ? it : nullptr;
}

Expr call_in(const Stmt& stmt) {
  if (const auto* it = stmt.as<AsyncCopy>())
    return call(void_type, Intrinsic::CopyAsync, {it->to, it->from});
  if (const auto* it = stmt.as<AsyncWait>())
    return call(void_type, Intrinsic::WaitCopies, {}, {it->pending});
  if (stmt.as<AsyncCommit>()) return call(void_type, Intrinsic::CommitCopies, {});
  return stmt.as<Evaluate>() ? stmt.as<Evaluate>()->call : Expr();
}

bool has(Intrinsic intrinsic, Trait trait) { return (row_of(intrinsic).traits & trait) != 0; }

bool has(const Expr& expr, Trait trait) {
  return expr.as<Call>() && has(expr.as<Call>()->intrinsic, trait);
}

PointerUse use_of(const Call& call, size_t argument) {
  const Slot* slot = row_of(call.intrinsic).parameter(argument);
  return slot && call.arguments.at(argument).type().is_pointer() ? slot->use : PointerUse::None;
}

bool fits_signature(const Call& call, const Type& result) {
  if (call.intrinsic == Intrinsic::Named) return !call.callee.empty();
  const Row& row = row_of(call.intrinsic);
  std::optional<Type> tied;
  for (size_t at = 0; at < call.arguments.size(); ++at) {
    const Slot* slot = row.parameter(at);
    if (!slot || !slot->takes(call.arguments[at].type(), tied)) return false;
  }
  const Slot* missing = row.parameter(call.arguments.size());
  return (!missing || missing->count != Slot::One) && row.slots.front().takes(result, tied);
}

std::string_view spelling_of(Intrinsic intrinsic) { return row_of(intrinsic).spelling; }

std::string spelling_of(const Call& call, bool is_for_cpu) {
  if (call.intrinsic == Intrinsic::Named) return call.callee;
  // A CPU's compiler keeps these as calls, unless it is told that there are no NaNs.
  if (is_for_cpu && (call.intrinsic == Intrinsic::Fmin || call.intrinsic == Intrinsic::Fmax))
    return std::string(
        spelling_of(call.intrinsic == Intrinsic::Fmin ? Intrinsic::FminOf : Intrinsic::FmaxOf));
  const bool is_single = has(call.intrinsic, Libm) && !call.arguments.empty() &&
                         call.arguments.front().type().scalar == Scalar::F32;
  return std::string(spelling_of(call.intrinsic)) + (is_single ? "f" : "");
}

Intrinsic intrinsic_spelled(std::string_view spelling) {
  const auto found = std::ranges::find_if(rows(), [&](const Row& row) {
    return row.spelling == spelling || ((row.traits & Libm) != 0 && spelling.ends_with('f') &&
                                        row.spelling == spelling.substr(0, spelling.size() - 1));
  });
  return found == rows().end() ? Intrinsic::Named : static_cast<Intrinsic>(found - rows().begin());
}

}  // namespace heddle::ir
