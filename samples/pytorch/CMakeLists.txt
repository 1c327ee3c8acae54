# cmake -B build && cmake --build build && python3 on_tensors.py build/libloops.so
cmake_minimum_required(VERSION 3.24)
project(loops LANGUAGES C)

find_package(heddle 0.1 REQUIRED)
heddle_add_library(loops SHARED SOURCES loops.c TARGET cuda)
