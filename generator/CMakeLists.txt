foreach(stage target driver frontend analysis normalize schedule lower emit harness)
  add_subdirectory(${stage})
endforeach()
