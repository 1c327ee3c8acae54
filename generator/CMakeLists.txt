foreach(folder target support frontend analysis normalize parallelize gpu emit cpu footprint
               tools/options tools/output tools/harness tools/compile tools/explain tools/trial
               tools/cli)
  add_subdirectory(${folder})
endforeach()
