#include "generator/tools/harness/object_cache.h"

#include <fmt/core.h>
#include <llvm/ADT/SmallString.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/SHA256.h>
#include <llvm/Support/xxhash.h>

#include <fstream>
#include <optional>

namespace heddle {
namespace {

std::string hash_of(std::string_view text) {
  return llvm::toHex(llvm::SHA256::hash(llvm::arrayRefFromStringRef(text)), /*LowerCase=*/true);
}

// An entry is an object and then its checksum, since a crash or a full disk can leave a part.
std::string checksum_of(std::string_view object) {
  return fmt::format("{:016x}", llvm::xxh3_64bits(object));
}

std::optional<std::string> object_in(const Path& entry) {
  const auto file = llvm::MemoryBuffer::getFile(entry.string());
  if (!file) return std::nullopt;
  const llvm::StringRef checksum = (*file)->getBuffer().take_back(checksum_of("").size());
  const llvm::StringRef object = (*file)->getBuffer().drop_back(checksum.size());
  return checksum == checksum_of(object) ? std::optional(object.str()) : std::nullopt;
}

// The file is renamed into place, so a run beside this one finds the whole entry or none.
void publish(const std::string& object, const Path& entry) {
  std::error_code error;
  create_directories(entry.parent_path(), error);
  llvm::SmallString<128> name;
  if (llvm::sys::fs::createUniqueFile(entry.string() + ".%%%%%%%%", name)) return;
  const Path partial = name.str().str();
  std::ofstream(partial, std::ios::binary) << object << checksum_of(object);
  rename(partial, entry, error);
  if (error) remove(partial, error);
}

}  // namespace

Path cached_object(std::string_view inputs, const Path& fresh, const std::function<void()>& build) {
  llvm::SmallString<128> caches;
  if (!llvm::sys::path::cache_directory(caches) || !llvm::sys::path::is_absolute(caches)) {
    build();
    return fresh;
  }
  const Path entry = Path(caches.str().str()) / "heddle" / (hash_of(inputs) + ".o");
  if (const std::optional<std::string> object = object_in(entry)) {
    write_file(fresh, *object);
  } else {
    build();
    publish(read_file(fresh), entry);
  }
  return fresh;
}

}  // namespace heddle
