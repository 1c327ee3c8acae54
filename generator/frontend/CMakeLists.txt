heddle_component(frontend
  SOURCES frontend.cpp compiler_flags.cpp drop_in.cpp block_builder.cpp forward_jumps.cpp
          math_library.cpp operations.cpp
          # Only these include Clang's headers, which are slow to compile.
          parse.cpp selection.cpp pieces.cpp
          captures.cpp variable_flow.cpp variables.cpp statements.cpp expressions.cpp calls.cpp
  LINKS heddle_pass)
target_link_libraries(heddle_frontend PRIVATE heddle_clang)
set_property(SOURCE compiler_flags.cpp PROPERTY COMPILE_DEFINITIONS
             HEDDLE_CLANG_RESOURCE_DIR="${LLVM_LIBRARY_DIR}/clang/${LLVM_VERSION_MAJOR}")
