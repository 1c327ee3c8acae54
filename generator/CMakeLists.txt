foreach(folder target support frontend analysis normalize parallelize gpu emit cpu footprint
               tools/harness tools/driver tools/explain tools/trial)
  add_subdirectory(${folder})
endforeach()
