// What kinds of memory the process has. Asking takes a while.
#pragma once

#include <link.h>

#include <cstdio>
#include <cstdlib>

#include "ranges.h"

namespace heddle_common {

struct Mappings {
  bool are_known = false;
  Ranges readable;
  Ranges shared;      // Another process, or another address, may reach the same bytes.
  Ranges unwritable;  // Mapped, but not for writing.
};

inline Mappings current_mappings() {
  Mappings all;
  std::FILE* maps = std::fopen("/proc/self/maps", "re");
  if (maps == nullptr) {
    all.shared.add(all_memory);
    return all;
  }
  char* line = nullptr;
  for (size_t room = 0; getline(&line, &room, maps) > 0;) {
    char* rest = line;  // "7f00-7f20 rw-p .."
    const uintptr_t begin = std::strtoull(rest, &rest, 16);
    const Hull mapping = {begin, static_cast<uintptr_t>(std::strtoull(rest + 1, &rest, 16))};
    if (rest[1] == 'r') all.readable.add(mapping);
    if (rest[2] != 'w') all.unwritable.add(mapping);
    if (rest[4] != 'p') all.shared.add(mapping);
  }
  std::free(line);
  std::fclose(maps);
  all.are_known = true;
  return all;
}

// Where the global variables lie, and this thread's thread-local ones.
inline Ranges static_storage() {
  Ranges all;
  dl_iterate_phdr(
      [](dl_phdr_info* file, size_t, void* found) {
        for (int at = 0; at < file->dlpi_phnum; ++at) {
          const auto& it = file->dlpi_phdr[at];
          const bool is_global = it.p_type == PT_LOAD && (it.p_flags & PF_W) != 0;
          if (!is_global && (it.p_type != PT_TLS || file->dlpi_tls_data == nullptr)) continue;
          const uintptr_t begin =
              is_global ? file->dlpi_addr + it.p_vaddr : as_address(file->dlpi_tls_data);
          static_cast<Ranges*>(found)->add({begin, begin + it.p_memsz});
        }
        return 0;
      },
      &all);
  return all;
}

}  // namespace heddle_common
