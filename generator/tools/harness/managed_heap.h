#pragma once

#include "generator/tools/harness/run_program.h"

namespace heddle {

// Sends the malloc family of the user's own files to templates/runtime/managed_heap.cpp.
void give_managed_heap(DropInProgram& program);

}  // namespace heddle
