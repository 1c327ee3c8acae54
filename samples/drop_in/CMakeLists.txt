# cmake -B build -DKERNELS=cuda && cmake --build build && build/heat && build/heat_plain
cmake_minimum_required(VERSION 3.24)
project(heat LANGUAGES C)

add_compile_definitions(N=200)

# The program as it was.
add_executable(heat_plain main.c plate.c)

# The same files, with the loops of plate.c on the device.
set(KERNELS cuda CACHE STRING "Where the loops run: cuda, hip or cpu")
set(ARCH "" CACHE STRING "The card's architecture, such as sm_80 or gfx90a")
find_package(heddle 0.1 REQUIRED)
heddle_add_library(plate SOURCES plate.c TARGET ${KERNELS} ARCH ${ARCH} DROP_IN)
add_executable(heat main.c)
target_link_libraries(heat PRIVATE plate)
