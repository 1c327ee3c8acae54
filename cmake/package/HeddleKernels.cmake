# Compiles the emitted file into the library, and links what that needs.
#
# The file is kept apart from the library's own definitions: they are for the loops, and -DN=4 would
# break a `template <int N>`. It is built by CMake's rules where the project has enabled its
# language, and otherwise by a command of its own.

function(_heddle_compile_for_cuda name source archs options)
  find_package(CUDAToolkit QUIET)
  if(NOT CUDAToolkit_FOUND)
    message(FATAL_ERROR "heddle_add_library(${name}) found no CUDA toolkit. Set CUDAToolkit_ROOT, "
                        "or choose TARGET cpu.")
  endif()
  string(TOUPPER "${CMAKE_CUDA_RUNTIME_LIBRARY}" runtime)
  if(runtime STREQUAL "SHARED")
    target_link_libraries(${name} PUBLIC CUDA::cudart)
  else()
    target_link_libraries(${name} PUBLIC CUDA::cudart_static)
  endif()

  list(TRANSFORM archs REPLACE "^sm_" "")
  if(CMAKE_CUDA_COMPILER_LOADED)
    _heddle_compile_by_rules(${name} "${source}" CUDA "${options}")
    if(archs)
      set_target_properties(${name}_kernels PROPERTIES CUDA_ARCHITECTURES "${archs}")
    endif()
    return()
  endif()
  if(NOT archs)
    set(archs 90)
  endif()
  list(TRANSFORM archs REPLACE ".+" "-gencode=arch=compute_\\0,code=[sm_\\0,compute_\\0]")
  _heddle_compile_by_command(${name} "${source}" "${CUDAToolkit_NVCC_EXECUTABLE}"
                             "-Xcompiler=-fPIC;${archs};${options}")
endfunction()

# Always by hipcc, since CMake's language HIP needs files that only some installations have.
function(_heddle_compile_for_hip name source archs options)
  find_program(HEDDLE_HIPCC hipcc HINTS ENV ROCM_PATH PATHS /opt/rocm PATH_SUFFIXES bin)
  if(NOT HEDDLE_HIPCC)
    message(FATAL_ERROR "heddle_add_library(${name}) found no hipcc. Set HEDDLE_HIPCC, or choose "
                        "TARGET cpu.")
  endif()
  cmake_path(GET HEDDLE_HIPCC PARENT_PATH tools)
  find_library(HEDDLE_HIP_LIBRARY amdhip64 HINTS "${tools}/../lib" REQUIRED)
  find_path(HEDDLE_HIP_INCLUDE_DIR hip/hip_runtime_api.h HINTS "${tools}/../include" REQUIRED)
  target_link_libraries(${name} PUBLIC "${HEDDLE_HIP_LIBRARY}")
  target_include_directories(${name} SYSTEM INTERFACE "${HEDDLE_HIP_INCLUDE_DIR}")
  target_compile_definitions(${name} INTERFACE __HIP_PLATFORM_AMD__)

  list(LENGTH archs count)
  if(count EQUAL 0)
    set(archs gfx942)
  elseif(count GREATER 1)
    message(FATAL_ERROR "heddle_add_library(${name}): HIP code is written for one ARCH")
  endif()
  _heddle_compile_by_command(${name} "${source}" "${HEDDLE_HIPCC}"
                             "-fPIC;--offload-arch=${archs};${options}")
endfunction()

function(_heddle_compile_for_cpu name source archs options)
  _heddle_host_language(language)
  find_package(OpenMP QUIET COMPONENTS ${language})
  if(OpenMP_${language}_FOUND)
    separate_arguments(openmp UNIX_COMMAND "${OpenMP_${language}_FLAGS}")
    list(PREPEND options ${openmp})
    target_link_libraries(${name} PRIVATE $<LINK_ONLY:OpenMP::OpenMP_${language}>)
  else()
    message(WARNING "There is no OpenMP, so the kernels of ${name} will run on one thread.")
  endif()
  if(language STREQUAL "CXX")
    _heddle_compile_by_rules(${name} "${source}" CXX "${options}")
  else()
    # gcc and clang compile C++ too.
    _heddle_compile_by_command(${name} "${source}" "${CMAKE_C_COMPILER}" "-fPIC;${options}")
  endif()
endfunction()

function(_heddle_host_language out)
  if(CMAKE_CXX_COMPILER_LOADED)
    set(${out} CXX PARENT_SCOPE)
  else()
    set(${out} C PARENT_SCOPE)
  endif()
endfunction()

# Even with no build type: speed is what the kernels are for.
function(_heddle_optimization out)
  set(${out} "$<IF:$<CONFIG:Debug>,-g,-O3>" PARENT_SCOPE)
endfunction()

function(_heddle_compile_by_rules name source language options)
  _heddle_optimization(level)
  add_library(${name}_kernels OBJECT "${source}")
  add_dependencies(${name}_kernels ${name}_generate)
  string(TOLOWER ${language} feature)
  target_compile_features(${name}_kernels PRIVATE ${feature}_std_17)
  target_compile_options(${name}_kernels PRIVATE ${level} ${options})
  set_target_properties(${name}_kernels PROPERTIES POSITION_INDEPENDENT_CODE ON
                                                   CUDA_SEPARABLE_COMPILATION OFF)
  target_sources(${name} PRIVATE $<TARGET_OBJECTS:${name}_kernels>)
endfunction()

function(_heddle_compile_by_command name source compiler options)
  _heddle_optimization(level)
  get_target_property(folder ${name} HEDDLE_FOLDER)
  cmake_path(GET source FILENAME file)
  # By relative names, since hipcc passes its arguments through a shell.
  add_custom_command(
    OUTPUT "${folder}/${file}.o"
    COMMAND "${compiler}" -std=c++17 ${level} ${options} -c "emitted/${file}" -o "${file}.o"
    DEPENDS "${source}"
    WORKING_DIRECTORY "${folder}"
    COMMENT "Compiling ${file}"
    COMMAND_EXPAND_LISTS VERBATIM)
  target_sources(${name} PRIVATE "${folder}/${file}.o")
  target_link_libraries(${name} PRIVATE stdc++ m)
  _heddle_host_language(language)
  set_target_properties(${name} PROPERTIES LINKER_LANGUAGE ${language})
endfunction()

# A folder's definitions reach every target in it.
function(_heddle_hide_macros name)
  if(NOT TARGET ${name}_kernels)
    return()
  endif()
  get_directory_property(macros COMPILE_DEFINITIONS)
  list(FILTER macros INCLUDE REGEX "^[A-Za-z][A-Za-z0-9_]*(=|$)")
  list(TRANSFORM macros REPLACE "=.*" "")
  list(TRANSFORM macros PREPEND -U)
  target_compile_options(${name}_kernels PRIVATE ${macros})
endfunction()
