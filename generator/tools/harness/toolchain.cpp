#include "generator/tools/harness/toolchain.h"

#include <llvm/Support/Compiler.h>
#include <llvm/Support/DynamicLibrary.h>

#include <cstdlib>
#include <initializer_list>

#include "generator/support/template_files.h"
#include "generator/target/respell.h"

#if LLVM_ADDRESS_SANITIZER_BUILD
#include <sanitizer/lsan_interface.h>
#endif

namespace heddle {
namespace {

bool driver_finds_device(std::initializer_list<const char*> libraries, const char* start_name,
                         const char* count_name) {
#if LLVM_ADDRESS_SANITIZER_BUILD
  const __lsan::ScopedDisabler ignoring_leaks;  // AMD's library leaks as it is loaded.
#endif
  for (const char* library : libraries) {
    auto driver = llvm::sys::DynamicLibrary::getPermanentLibrary(library);
    if (!driver.isValid()) continue;
    auto* start = reinterpret_cast<int (*)(unsigned)>(driver.getAddressOfSymbol(start_name));
    auto* count = reinterpret_cast<int (*)(int*)>(driver.getAddressOfSymbol(count_name));
    int devices = 0;
    return start != nullptr && count != nullptr && start(0) == 0 && count(&devices) == 0 &&
           devices > 0;
  }
  return false;
}

}  // namespace

Toolchain toolchain_for(Platform platform) {
  switch (platform) {
    case Platform::Cuda:
      return {"NVCC",
              "nvcc",
              "/usr/local/cuda/bin/nvcc",
              "kernels.cu",
              "-arch=",
              {"-std=c++17"},
              "__cudaPushCallConfiguration",
              {"-shared", "-Xcompiler", "-fPIC"}};
    case Platform::Hip:
      return {"HIPCC",           "hipcc",        "/opt/rocm/bin/hipcc",       "kernels.hip",
              "--offload-arch=", {"-std=c++17"}, "__hipPushCallConfiguration"};
    case Platform::Cpu: break;
  }
  return {"CXX", "c++", "/usr/bin/c++", "kernels.cpp", "", {"-std=c++17", "-fopenmp"}, nullptr};
}

DeviceSources device_sources(const std::string& kernel_text, Platform platform) {
  const Toolchain toolchain = toolchain_for(platform);
  DeviceSources sources{{{toolchain.kernels_file, kernel_text}}, {toolchain.kernels_file}};
  if (!toolchain.has_device()) return sources;
  for (const auto& [name, text] : templates_in("runtime/")) {
    if (name == "managed_heap.cpp") continue;  // It is the host compiler's, where it is wanted.
    sources.files.emplace(name, respelled(text, platform));
    if (name.ends_with(".cpp")) sources.units.emplace_back(name);
  }
  return sources;
}

std::optional<Path> find_compiler(const Toolchain& toolchain) {
  if (const char* chosen = std::getenv(toolchain.variable); chosen != nullptr && *chosen != '\0') {
    return find_tool(chosen);
  }
  const std::optional<Path> on_path = find_tool(toolchain.compiler);
  return on_path ? on_path : find_tool(toolchain.usual_place);
}

Words counting_flags(Platform platform) {
  const char* wrapped = toolchain_for(platform).wrapped_launch;
  if (!wrapped) return {};
  const Words plain = {"-Xlinker", std::string("--wrap=") + wrapped, "-Xlinker",
                       respelled("--wrap=cudaMemcpyAsync", platform)};
  if (platform != Platform::Cuda) return plain;
  return plain + Words{"-Xlinker", "--wrap=cudaLaunchCooperativeKernel"};
}

Words program_link_flags(const Flags& flags, Platform platform) {
  return counting_flags(platform) +
         (platform == Platform::Cuda ? nvcc_link_flags(flags) : link_flags(flags));
}

bool has_gpu(const Target& target) {
  if (target.platform == Platform::Cuda)
    return driver_finds_device({"libcuda.so.1"}, "cuInit", "cuDeviceGetCount");
  return target.platform == Platform::Hip &&
         driver_finds_device({"libamdhip64.so", "/opt/rocm/lib/libamdhip64.so"}, "hipInit",
                             "hipGetDeviceCount");
}

}  // namespace heddle
