// Counts calls, launches and copies, and writes them as JSON to the file that HEDDLE_STATS names.
// Regions with one name share one entry.
#pragma once

#include <cstddef>

namespace heddle_runtime {

#ifdef HEDDLE_NO_STATISTICS
inline bool keeps_statistics() { return false; }
inline void count_copy(const char*, size_t) {}
inline void register_function(const char*) {}
inline void count_call(const char*) {}
inline void count_serial_runs(const char*, int) {}
inline void charge_launches_to(const char*) {}
#else
bool keeps_statistics();
void count_copy(const char* function, size_t bytes);
void register_function(const char* function);
void count_call(const char* function);
void count_serial_runs(const char* function, int runs);

// This host thread's launches are charged to `function` from now on; null charges nobody.
void charge_launches_to(const char* function);
#endif

}  // namespace heddle_runtime
