// Passes a stream of records through its tile, as lines that helpers move whole.
//
//   .. a[16s + k] ..   =>   a_start = shift_of(&a[16 * s_first])
//                           fill_lines(&a_tile[a_start], a_pitch, &a[16 * s_first], 16, s_count,
//                           16) a_record = &a_tile[a_start + s_local * a_pitch];  .. a_record[k] ..
//
// The slowest digit of the stream's offsets counts lines. Where the C may leave some cells alone,
// the body marks those that it stores, and only they are copied out.
#pragma once

#include "generator/gpu/tile/stage.h"

namespace heddle {

class StagedLines {
 public:
  // The windows' counts are exact.
  StagedLines(const ir::Stream& stream, const Windows& windows, KernelSite& site);

  ir::Block prepare() const;
  ir::Block fill() const;
  ir::Block through_tile(const ir::Block& body) const;
  ir::Block drain() const;

 private:
  ir::Expr in_tile() const;
  ir::Expr in_memory() const;
  ir::Expr tile_bytes() const;
  std::vector<ir::Expr> sizes() const;

  ir::Stream stream_;
  KernelSite& site_;
  ir::Expr start_;  // Of the first line, in the tile.
  ir::Expr first_;  // The lowest subscript of the first line.
  ir::Expr stride_, pitch_, lines_, run_;
  ir::Expr place_;  // Of the record at the windows' coordinates.
};

}  // namespace heddle
