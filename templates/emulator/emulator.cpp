// The emulator as one unit, so that the library headers are parsed once.
#include "block.cpp"
#include "device_memory.cpp"
#include "faults.cpp"
#include "grid.cpp"
#include "host_heap.cpp"
#include "host_shadow.cpp"
#include "sanitizer_options.cpp"
