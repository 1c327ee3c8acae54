#include "generator/tools/harness/managed_heap.h"

#include <fmt/core.h>

#include "generator/support/template_files.h"
#include "generator/target/respell.h"

namespace heddle {

void give_managed_heap(DropInProgram& program) {
  // Unlike a macro, this renames only the symbol, so std::malloc and members of that name still
  // work.
  std::string renames;
  for (const char* name :
       {"malloc", "calloc", "realloc", "aligned_alloc", "memalign", "posix_memalign"}) {
    renames += fmt::format("#pragma redefine_extname {0} heddle_managed_{0}\n", name);
    // GCC would turn one call into another, such as realloc into malloc, under its old name.
    program.compiler_flags.push_back(fmt::format("-fno-builtin-{}", name));
  }
  for (UserSource& source : program.sources) source.text.insert(0, renames);
  program.support_text +=
      respelled(template_text("runtime/managed_heap.cpp"), program.target->platform);
}

}  // namespace heddle
