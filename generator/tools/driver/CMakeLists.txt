heddle_component(pipeline SOURCES pipeline.cpp LINKS heddle_gpu heddle_cpu)

add_executable(heddle main.cpp options.cpp output_files.cpp compile_selected.cpp gen_command.cpp
                      run_command.cpp drop_in_text.cpp shared_flags.cpp
                      command.cpp target_files.cpp tuning_options.cpp depfile.cpp unified_diff.cpp)
add_executable(heddle::heddle ALIAS heddle)
heddle_configure(heddle)
set_target_properties(heddle PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
set_property(SOURCE main.cpp PROPERTY COMPILE_DEFINITIONS HEDDLE_VERSION="${PROJECT_VERSION}")
target_link_libraries(heddle PRIVATE heddle_frontend heddle_pipeline heddle_emit heddle_footprint
                                     heddle_harness heddle_llvm)
