#include "generator/frontend/semantics/bit_library.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>

#include "generator/frontend/semantics/operations.h"
#include "ir/intrinsics.h"

namespace heddle::frontend {
namespace {

using ir::BinaryOp;

// Without the ending that gives its width.
llvm::StringRef family_of(llvm::StringRef name) { return name.rtrim("l12346"); }

ir::Expr ones_in(const ir::Expr& word) {
  return call(ir::int_type, ir::Intrinsic::CountOnes, {word});
}

}  // namespace

bool is_bit_function(std::string_view name) {
  return llvm::is_contained({"popcount", "parity", "clz", "ctz", "ffs", "bswap"}, family_of(name));
}

ir::Expr bit_call(std::string_view name, const ir::Expr& word) {
  const llvm::StringRef family = family_of(name);
  if (family == "bswap") return call(word.type(), ir::Intrinsic::SwapBytes, {word});
  const ir::Type type{word.type().element_bytes() > 4 ? ir::Scalar::U64 : ir::Scalar::U32};
  const ir::Expr bits = convert(type, word);
  if (family == "popcount") return ones_in(bits);
  if (family == "clz") return call(ir::int_type, ir::Intrinsic::LeadingZeros, {bits});
  if (family == "parity")
    return ir::binary(BinaryOp::BitAnd, ones_in(bits), ir::constant(ir::int_type, 1));
  const ir::Expr below = ir::binary(BinaryOp::Sub, bits, ir::constant(type, 1));
  ir::Expr trailing =
      ones_in(ir::binary(BinaryOp::BitAnd, below, ir::unary(ir::UnaryOp::Complement, bits)));
  if (family == "ctz") return trailing;
  return ir::select(truth_of(bits), trailing + 1, ir::constant(ir::int_type, 0));
}

}  // namespace heddle::frontend
