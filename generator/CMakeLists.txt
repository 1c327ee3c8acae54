foreach(stage target driver frontend analysis normalize schedule lower emit cpu footprint harness
              explain trial)
  add_subdirectory(${stage})
endforeach()
