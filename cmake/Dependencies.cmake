find_package(fmt REQUIRED)

# Without the hints, a machine with several LLVM versions mixes their configurations.
find_package(LLVM 19.1 REQUIRED CONFIG HINTS /usr/lib/llvm-19)
find_package(Clang REQUIRED CONFIG HINTS ${LLVM_LIBRARY_DIR}/cmake/clang NO_DEFAULT_PATH)

add_library(heddle_llvm INTERFACE)
target_include_directories(heddle_llvm SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS})
target_link_libraries(heddle_llvm INTERFACE LLVM)

add_library(heddle_clang INTERFACE)
target_include_directories(heddle_clang SYSTEM INTERFACE ${CLANG_INCLUDE_DIRS})
target_link_libraries(heddle_clang INTERFACE clang-cpp heddle_llvm)

# libLLVM exports Polly's copy of isl, and calls bind to it silently. Linking the whole archive and
# hiding its symbols keeps the two apart in any link order.
find_library(HEDDLE_ISL_ARCHIVE libisl.a REQUIRED)
add_library(heddle_isl INTERFACE)
target_link_libraries(heddle_isl INTERFACE "$<LINK_LIBRARY:WHOLE_ARCHIVE,${HEDDLE_ISL_ARCHIVE}>" gmp)
target_link_options(heddle_isl INTERFACE LINKER:--exclude-libs,libisl.a)
