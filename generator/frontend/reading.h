// What selection and the search for regions share about one file that Clang has read.
#pragma once

#include <clang/AST/ASTContext.h>
#include <clang/Lex/Preprocessor.h>

#include <string>
#include <vector>

#include "generator/frontend/host/host_compiler.h"
#include "generator/frontend/host/transcript.h"
#include "generator/frontend/parse.h"
#include "generator/frontend/translator/translator.h"

namespace heddle::frontend {

struct Reading {
  const FrontendRequest& request;
  clang::ASTContext& context;
  clang::Preprocessor& preprocessor;
  const Transcript& transcript;
  Locate locate;
  HostCompiler& host;
  bool has_x87_floats = false;
  // If the text tells gcc from Clang: the `#if` condition for the one that was not asked.
  std::string other_compiler;
  bool is_partial = false;  // What is refused stays on the host.
  mutable Directives directives{transcript, context};
  mutable AccessCache accesses;
  mutable Mentions mentions{transcript};
};

// A loop or a block with a `#pragma heddle` of its own.
struct MarkedBlock {
  size_t first_token = 0;
  std::string launcher;  // Empty for none.
  Tuning tuning;
  std::vector<Expectation> expected;
};

// Why a function is selected.
enum class Choice : uint8_t {
  Marked,
  ByDefault,  // Nothing is marked, and it holds a loop.
  AsCaller,   // Under drop-in also `main`, and a function whose only loops are its callees'.
};

// A function that the user wrote, and what is asked of it.
struct Definition {
  const clang::FunctionDecl* written = nullptr;
  std::vector<const clang::FunctionDecl*> instances;  // Itself, unless it is a template.
  bool is_selected = false;                           // As a whole.
  std::string launcher;                               // From `#pragma heddle name(x)`.
  std::vector<MarkedBlock> blocks;
  Tuning tuning;  // From its pragma, as is the next.
  std::vector<Expectation> expected;
  Choice choice = Choice::Marked;
};

class CallGraph;
struct OtherInputs;

// selection.cpp. Every declaration outside system headers, with the instantiations of templates.
std::vector<const clang::FunctionDecl*> declared_functions(const clang::ASTContext& context);
// Reports faulty pragmas.
void select_functions(Reading& reading, const OtherInputs& others, ParsedFile& parsed,
                      Diagnostics& diagnostics);

// host_code/announce.cpp. The candidates are those of the definitions, in their order.
HostEdits announce_accesses(const std::vector<Definition>& definitions,
                            std::vector<Candidate>& candidates, const Reading& reading);

// pieces.cpp
Candidate translate_definition(const Definition& definition, const CallGraph& graph,
                               const Reading& reading);

}  // namespace heddle::frontend
