// The results, as text on the standard output and as comma-separated values.
#pragma once

#include <cstddef>
#include <fstream>
#include <string>
#include <vector>

#include "measure.h"
#include "rows.h"

namespace bench {

class Table {
 public:
  // With an empty path no file is written.
  Table(std::string card, const std::string& csv_path);

  void begin_group(const Group& group);
  void add(const Row& row, const Measurement& measurement);
  void end_group();

 private:
  struct Result {
    std::string label;
    double ratio = 0, bar = 0, ms = 0;
  };

  Result summary() const;

  // A line without a measurement sums up the group.
  void print(const Result& result, bool is_met, const Measurement& measurement);

  std::string card_;
  std::ofstream csv_;
  Group group_;
  std::vector<Result> results_;
};

}  // namespace bench
