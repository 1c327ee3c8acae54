cmake_minimum_required(VERSION 3.24)
project(heddle VERSION 0.1.0 LANGUAGES C CXX
        DESCRIPTION "Turns loops in C and C++ into CUDA, HIP, or C++ for the CPU")

option(HEDDLE_BUILD_TESTS "Build heddle's tests" ${PROJECT_IS_TOP_LEVEL})
option(HEDDLE_INSTALL "Give heddle its install rules and packages" ${PROJECT_IS_TOP_LEVEL})
option(HEDDLE_WARNINGS_AS_ERRORS "Fail the build on a compiler warning" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)

if(PROJECT_IS_TOP_LEVEL)
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set_property(CACHE CMAKE_BUILD_TYPE PROPERTY VALUE Release)
  endif()
else()
  # The macros and options of the project that fetched heddle are meant for its own code.
  set_directory_properties(PROPERTIES COMPILE_DEFINITIONS "" COMPILE_OPTIONS ""
                                      INCLUDE_DIRECTORIES "")
endif()

include(cmake/Dependencies.cmake)
include(cmake/Components.cmake)
include(cmake/package/HeddleFunctions.cmake)

add_subdirectory(ir)
add_subdirectory(generator)

if(HEDDLE_INSTALL)
  include(cmake/Install.cmake)
endif()

if(HEDDLE_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
