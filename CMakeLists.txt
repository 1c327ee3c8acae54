cmake_minimum_required(VERSION 3.24)
project(heddle VERSION 0.1.0 LANGUAGES C CXX)

option(HEDDLE_BUILD_TESTS "Build heddle's tests" ${PROJECT_IS_TOP_LEVEL})
option(HEDDLE_WARNINGS_AS_ERRORS "Fail the build on a compiler warning" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

include(cmake/Dependencies.cmake)
include(cmake/Components.cmake)

add_subdirectory(ir)
add_subdirectory(generator)

if(HEDDLE_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
