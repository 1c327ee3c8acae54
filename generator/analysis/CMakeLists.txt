heddle_component(analysis
  SOURCES polynomial.cpp domain.cpp bounds.cpp accesses.cpp shape.cpp integer_system.cpp
          dependences.cpp nest.cpp axis_facts.cpp address_model.cpp vector_plan.cpp tile_plan.cpp
          data_flow.cpp certain_cells.cpp vector_streams.cpp stencil_plan.cpp
          reduce_ops.cpp sweeps.cpp row_plan.cpp row_storage.cpp scans.cpp
          thread_values.cpp shared_accesses.cpp
  LINKS heddle_pass heddle_isl)
