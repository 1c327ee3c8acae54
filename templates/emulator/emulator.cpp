// The emulator and the drop-in runtime as one unit, so that the library headers are parsed once.
#include "block.cpp"
#include "device_memory.cpp"
#include "drop_in.cpp"
#include "faults.cpp"
#include "grid.cpp"
#include "statistics.cpp"
