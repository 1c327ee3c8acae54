file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(heddle ${sources})
add_executable(heddle::heddle ALIAS heddle)
heddle_configure(heddle)
set_target_properties(heddle PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
set_property(SOURCE command_line.cpp
             PROPERTY COMPILE_DEFINITIONS HEDDLE_VERSION="${PROJECT_VERSION}")
target_link_libraries(heddle PRIVATE heddle_explain heddle_trial)
