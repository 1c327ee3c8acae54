foreach(stage target driver frontend analysis normalize schedule lower emit footprint harness)
  add_subdirectory(${stage})
endforeach()
