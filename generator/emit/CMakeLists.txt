heddle_component(emit
  SOURCES code_writer.cpp identifiers.cpp expr_printer.cpp function_printer.cpp helpers.cpp
          gpu_file.cpp
  LINKS heddle_ir heddle_target heddle_llvm)
heddle_embed(heddle_emit generator/emit/helpers.h vendor_primitives vendor_primitives.cuh)
heddle_embed(heddle_emit generator/emit/helpers.h helpers helpers.cuh)
heddle_embed(heddle_emit generator/emit/helpers.h team_helpers team_helpers.cuh)
heddle_embed(heddle_emit generator/emit/helpers.h scan_helpers scan_helpers.cuh)
