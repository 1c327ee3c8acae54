// A class of class_in_header_with_checkpoints.cpp, whose accessors are inline.
#pragma once
#include <ostream>
#include <vector>

class Lattice {
 public:
  Lattice(int rows, int cols) : rows_(rows), cols_(cols), cells_(rows * cols) {}
  int rows() const { return rows_; }
  int cols() const { return cols_; }
  int& operator()(int r, int c) { return cells_[r * cols_ + c]; }
  int operator()(int r, int c) const { return cells_[r * cols_ + c]; }
  void save(std::ostream& out) const {
    out.write(reinterpret_cast<const char*>(cells_.data()), cells_.size() * sizeof(int));
  }

 private:
  int rows_, cols_;
  std::vector<int> cells_;
};
