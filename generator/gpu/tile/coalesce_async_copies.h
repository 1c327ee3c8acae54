// Async-copy coalescing: gives the points of each fill of a shared tile to the block's threads, and
// makes its copies asynchronous, and wide where they are aligned.
//
//   team p, j: tile[p][j] = b[p][j]  =>  if aligned: 4 cells a thread: copy_vector_async
//                                        else:       1 cell a thread:  copy_async
//   team p, j: tile[p][j] = exists ? b[p][j] : fill  =>  copy_async_or_fill
//
// Neighbouring threads take neighbouring cells of global memory. A copy is as wide as the Stream
// says in each block that finds its cells aligned, and its tile not cut by an edge. Tests around a
// copy stay. What cannot be asynchronous passes through registers, coalesced all the same.
#pragma once

#include "generator/support/pass.h"

namespace heddle {

ir::Program coalesce_async_copies(ir::Program program, const PassContext& context);

}  // namespace heddle
