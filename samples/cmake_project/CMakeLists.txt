# cmake -B build -DKERNELS=cuda && cmake --build build && build/smooth_signal
cmake_minimum_required(VERSION 3.24)
project(smooth_signal LANGUAGES C)

set(KERNELS cuda CACHE STRING "Where the loops run: cuda, hip or cpu")
set(ARCH "" CACHE STRING "The card's architecture, such as sm_80 or gfx90a")

find_package(heddle 0.1 REQUIRED)

heddle_add_library(smooth SOURCES smooth.c TARGET ${KERNELS} ARCH ${ARCH} HEADER smooth_kernels.h)
# heddle reads smooth.c with these. PUBLIC passes them on to main.c as well.
target_include_directories(smooth PUBLIC include)
target_compile_definitions(smooth PUBLIC RADIUS=2)

add_executable(smooth_signal main.c)
target_compile_definitions(smooth_signal PRIVATE ON_${KERNELS})
target_link_libraries(smooth_signal PRIVATE smooth)
