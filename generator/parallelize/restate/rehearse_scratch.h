// Gives each iteration of a nest's outer loops its own copy of scratch arrays whose subscripts defy
// proof, as an FFT's do. If all iterations touch the same cells in the same order, the launcher can
// follow one of them, and see whether it writes each cell before it reads it.
//
//   for line                            for ..: rehearse(t, f(i), writes); rehearse(t, g(i), reads)
//     for ..: t[f(i)] = ..        =>    if no cell was read first and written later:
//     for ..: y[line][i] = t[g(i)]        for line: .. t_all[f(i)][line] .. t_all[g(i)][line]
//                                         for c: t[c] = t_all[c][last]
#pragma once

#include <optional>

#include "generator/parallelize/restate/restatement.h"

namespace heddle {

std::optional<Restatement> rehearse_scratch(const ir::Block& region, ScheduleContext& context);

}  // namespace heddle
