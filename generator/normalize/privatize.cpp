#include "generator/normalize/privatize.h"

#include <utility>

#include "generator/normalize/inductions.h"
#include "generator/normalize/scopes.h"

namespace heddle {

ir::Program privatize(ir::Program program, const PassContext& /*context*/) {
  // A closed induction is carried no longer, so its scope can narrow again.
  program.host = narrow_scopes(close_inductions(narrow_scopes(std::move(program.host))));
  return program;
}

}  // namespace heddle
