set(readers parse.cpp selection.cpp pieces.cpp directives.cpp construct_names.cpp
            status_steps.cpp import_callees.cpp call_graph.cpp region_policy.cpp)
set(translator
  byte_operations.cpp calls.cpp containers.cpp expressions.cpp extents.cpp initializers.cpp
  library_calls.cpp operators.cpp outer_variables.cpp parameters.cpp places.cpp pointers.cpp
  statements.cpp translator.cpp types.cpp variables.cpp constructs.cpp tables.cpp
  puns.cpp bit_fields.cpp complex_numbers.cpp bases.cpp allocations.cpp halves.cpp rows.cpp)
list(TRANSFORM translator PREPEND translator/)
list(APPEND translator flow/function_accesses.cpp flow/variable_flow.cpp)

file(GLOB host_code RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS host_code/*.cpp)

heddle_component(frontend LINKS heddle_support)

# The headers of Clang's AST take longer to compile than any file here, so the files that include
# them are compiled as three units.
set_target_properties(heddle_frontend PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
set_source_files_properties(${readers} PROPERTIES UNITY_GROUP readers)
set_source_files_properties(${host_code} PROPERTIES UNITY_GROUP host_code)
set_source_files_properties(${translator} PROPERTIES UNITY_GROUP translator)
target_link_libraries(heddle_frontend PRIVATE heddle_clang)
set_property(SOURCE host/compiler_flags.cpp PROPERTY COMPILE_DEFINITIONS
             HEDDLE_CLANG_RESOURCE_DIR="${LLVM_LIBRARY_DIR}/clang/${LLVM_VERSION_MAJOR}")
