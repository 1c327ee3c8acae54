// Refuses the structs that gcc stores big-endian, by an attribute or a pragma that Clang ignores.
#pragma once

#include "generator/frontend/reading.h"
#include "generator/frontend/syntax.h"

namespace heddle::frontend {

inline bool is_big_endian(const clang::RecordDecl& record, const Reading& reading) {
  const Transcript& transcript = reading.transcript;
  const std::optional<size_t> first = transcript.token_at(record.getBeginLoc());
  std::optional<size_t> last = transcript.token_at(record.getEndLoc());
  if (!first || !last) return false;
  while (!llvm::is_contained({clang::tok::semi, clang::tok::eof}, transcript.kind_of(*last)))
    ++*last;
  for (const char* name : {"scalar_storage_order", "__scalar_storage_order__"}) {
    if (reading.mentions.has(name, {*first, *last})) return true;
  }
  bool is_big = false;
  for (const Pragma& pragma : transcript.pragmas) {
    if (pragma.next_token > *last) break;
    if (pragma.space == "scalar_storage_order") is_big = pragma.has_any({"big"});
  }
  return is_big;
}

inline void check_byte_order(const clang::Stmt& code, const Reading& reading) {
  llvm::SmallPtrSet<const clang::RecordDecl*, 4> seen;
  reaches(code, [&](const clang::Stmt& stmt) {
    const auto* use = llvm::dyn_cast<clang::MemberExpr>(&stmt);
    const auto* field = use ? llvm::dyn_cast<clang::FieldDecl>(use->getMemberDecl()) : nullptr;
    if (field == nullptr || !seen.insert(field->getParent()).second ||
        !is_big_endian(*field->getParent(), reading))
      return false;
    throw Refusal{error_at(reading.locate(use->getMemberLoc()), "unsupported-type",
                           "the device cannot follow this struct's 'scalar_storage_order'")};
  });
}

}  // namespace heddle::frontend
