// Takes a function that follows tables of pointers through the passes.
//
//   survey the cells that it touches, and sort their ranges
//   if rows are apart: the kernels of its model, with their rows    else: one thread
//
// Until kernels are formed the passes see only the model, which row_model.h describes.
#pragma once

#include <optional>
#include <span>

#include "generator/parallelize/row_model.h"
#include "generator/tools/compile/pipeline.h"

namespace heddle {

class RowTables {
 public:
  // Replaces the function by its model. Nothing, and no change, if it follows no such table.
  static std::optional<RowTables> modelling(ir::Function& function, const ir::Block& scratch,
                                            std::span<const Pass> normalizing);

  // Stands in for that pass, and takes the model in normal form.
  ir::Program form_kernels(ir::Program model, const PassContext& context);

  // After the last pass, to which the survey's verdict has been a parameter.
  void finish(Compiled& compiled) const;

 private:
  RowTables(ir::Function& function, ir::Block scratch, std::span<const Pass> normalizing);

  ir::Function with_own_parameters(ir::Function function) const;
  std::optional<ir::Block> survey_for(const ir::Block& body, ir::Names& names,
                                      std::vector<Note>& obstacles) const;

  ir::Function original_;
  RowModel model_;
  ir::Block scratch_;
  std::span<const Pass> normalizing_;
  ir::Program normal_;
  ir::Var verdict_;
  ir::Block survey_;
};

}  // namespace heddle
