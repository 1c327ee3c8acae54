// Counts calls and launches, and writes them as JSON to the file that HEDDLE_STATS names.
#pragma once

namespace heddle_runtime {

struct FunctionCounts;

// Made on first use, and alive until the process ends.
FunctionCounts& counts_of(const char* function);

void count_call(FunctionCounts& counts);

// This host thread's launches are charged to `counts` from now on; null charges nobody.
void charge_launches_to(FunctionCounts* counts);

// True the first time that it is asked about a function.
bool first_time_on_host(FunctionCounts& counts);

}  // namespace heddle_runtime
