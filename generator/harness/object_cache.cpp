#include "generator/harness/object_cache.h"

#include <llvm/ADT/SmallString.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/SHA256.h>
#include <unistd.h>

namespace heddle {
namespace {

// The rename is atomic, so a run beside this one finds the whole object or none.
void publish(const Path& object, const Path& entry) {
  std::error_code error;
  create_directories(entry.parent_path(), error);
  llvm::SmallString<128> name;
  if (llvm::sys::fs::createUniqueFile(entry.string() + ".%%%%%%%%", name)) return;
  const Path partial = name.str().str();
  copy_file(object, partial, std::filesystem::copy_options::overwrite_existing, error);
  if (!error) rename(partial, entry, error);
  if (error) remove(partial, error);
}

}  // namespace

Path cached_object(std::string_view inputs, const Path& fresh, const std::function<void()>& build) {
  llvm::SmallString<128> caches;
  if (!llvm::sys::path::cache_directory(caches) || !llvm::sys::path::is_absolute(caches)) {
    build();
    return fresh;
  }
  const auto hash = llvm::SHA256::hash(llvm::arrayRefFromStringRef(inputs));
  Path entry = Path(caches.str().str()) / "heddle" / (llvm::toHex(hash, /*LowerCase=*/true) + ".o");
  if (access(entry.c_str(), R_OK) == 0) return entry;
  build();
  publish(fresh, entry);
  return fresh;
}

}  // namespace heddle
