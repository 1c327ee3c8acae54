heddle_component(analysis
  SOURCES accesses.cpp address_model.cpp affine_model.cpp earliest_order.cpp
          axis_facts.cpp bindings.cpp bounds.cpp cells.cpp certain_cells.cpp course.cpp data_flow.cpp
          dependences.cpp domain.cpp integer_system.cpp nest.cpp polynomial.cpp reduce_ops.cpp
          row_plan.cpp row_storage.cpp scans.cpp shape.cpp shared_accesses.cpp stencil_plan.cpp
          certain_conflict.cpp store_order.cpp term_sizes.cpp
          sweeps.cpp thread_values.cpp tile_plan.cpp vector_plan.cpp vector_streams.cpp
  LINKS heddle_pass heddle_isl)
