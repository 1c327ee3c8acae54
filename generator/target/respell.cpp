#include "generator/target/respell.h"

#include <array>
#include <utility>

namespace heddle {

std::string respelled(std::string_view support_code, Platform platform) {
  std::string text(support_code);
  if (platform != Platform::Hip) return text;
  constexpr std::array<std::pair<std::string_view, std::string_view>, 6> names = {
      {{"<cuda_runtime", "<hip/hip_runtime"},
       {"MultiProcessorCount", "MultiprocessorCount"},
       {"cudaDevAttr", "hipDeviceAttribute"},
       {"cudaErrorCudartUnloading", "hipErrorDeinitialized"},
       {"cudaPointerAttributes", "hipPointerAttribute_t"},
       {"cuda", "hip"}}};
  for (const auto& [from, to] : names) {
    for (size_t at = text.find(from); at != std::string::npos; at = text.find(from, at))
      text.replace(at, from.size(), to);
  }
  return text;
}

}  // namespace heddle
