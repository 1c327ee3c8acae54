// The only two changes that the emulator makes to emitted code. Lines keep their numbers.
#pragma once

#include <string>
#include <string_view>

namespace heddle {

// Turns each `name<<<...>>>` into a heddle_emulator::Launch, and puts the emulator's primitives in
// place of the vendor's. Throws HarnessError if either is malformed.
std::string emulated_text(std::string_view kernel_text);

}  // namespace heddle
