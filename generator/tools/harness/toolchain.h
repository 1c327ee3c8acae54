// The compiler of a target's generated code, and whether this machine can run what it builds.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "generator/target/target.h"
#include "generator/tools/harness/user_flags.h"

namespace heddle {

struct Toolchain {
  const char* variable;  // Names the compiler, in the environment and in a Makefile.
  const char* compiler;
  const char* usual_place;  // Where it lies if it is not on the path.
  const char* kernels_file;
  std::string arch_flag;       // An architecture's name follows. Empty for the CPU.
  Words flags;                 // To compile and to link.
  const char* wrapped_launch;  // The runtime counts launches by this call; see statistics.cpp.
  Words library_flags = {"-shared", "-fPIC"};

  bool has_device() const { return !arch_flag.empty(); }
};

Toolchain toolchain_for(Platform platform);

// For generated code, wherever it is built.
inline constexpr const char* optimizing_flag = "-O2";

// The generated code and the runtime, by file name, and those of them that are compiled, in the
// order in which they are linked.
struct DeviceSources {
  std::map<std::string, std::string> files;
  Words units;
};

DeviceSources device_sources(const std::string& kernel_text, Platform platform);

std::optional<Path> find_compiler(const Toolchain& toolchain);

// Has the linker lead each launch through the runtime, which counts it.
Words counting_flags(Platform platform);

// The user's libraries, and what the runtime needs.
Words program_link_flags(const Flags& flags, Platform platform);

// Asks the vendor's driver itself, so that heddle builds and starts where there is none.
bool has_gpu(const Target& target);

}  // namespace heddle
