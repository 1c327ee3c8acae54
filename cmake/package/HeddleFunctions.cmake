# heddle_add_library and heddle_add_golden_test, which docs/build.md describes. They run the
# executable target heddle::heddle, whether that is installed or a part of this build.
cmake_policy(VERSION 3.24)

include("${CMAKE_CURRENT_LIST_DIR}/HeddleKernels.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/HeddleSourceFlags.cmake")

function(heddle_add_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "STATIC;SHARED;DROP_IN;REQUIRE_PARALLEL"
                        "TARGET;HEADER;TUNING"
                        "SOURCES;ARCH;FUNCTIONS;EXCLUDE;OPTIONS;COMPILE_OPTIONS;DEPENDS")
  if(NOT arg_TARGET)
    set(arg_TARGET cuda)
  endif()
  _heddle_read_arguments("heddle_add_library(${name})" sources options)

  # Definitions, and so the kernels, may differ between the configurations of one build.
  set(folder "${CMAKE_CURRENT_BINARY_DIR}/${name}.heddle")
  get_property(is_multi_config GLOBAL PROPERTY GENERATOR_IS_MULTI_CONFIG)
  if(is_multi_config)
    string(APPEND folder "/$<CONFIG>")
  endif()
  set(extension_cuda cu)
  set(extension_hip hip)
  set(extension_cpu cpp)
  set(kernels "${name}.${extension_${arg_TARGET}}")
  if(NOT arg_HEADER)
    set(arg_HEADER "${kernels}.h")
  endif()
  set(header "${folder}/emitted/${arg_HEADER}")
  set(drop_ins "")
  if(arg_DROP_IN)
    _heddle_drop_in_files("${folder}/calls/" "${sources}" drop_ins)
  endif()

  if(arg_SHARED)
    add_library(${name} SHARED ${drop_ins})
  else()
    add_library(${name} STATIC ${drop_ins})
  endif()
  target_include_directories(${name} INTERFACE "$<BUILD_INTERFACE:${folder}/emitted>")
  set_target_properties(${name} PROPERTIES
    HEDDLE_HEADER "${header}" HEDDLE_FOLDER "${folder}" HEDDLE_SOURCES "${sources}"
    HEDDLE_DROP_INS "${drop_ins}" HEDDLE_OPTIONS "${options}")
  _heddle_generate(${name} "${folder}/emitted/${kernels}" "${arg_DEPENDS}")
  cmake_language(CALL _heddle_compile_for_${arg_TARGET} ${name} "${folder}/emitted/${kernels}"
                 "${arg_ARCH}" "${arg_COMPILE_OPTIONS}")
  # The folder's later commands may still set flags.
  cmake_language(EVAL CODE "cmake_language(DEFER CALL _heddle_finish_library [[${name}]])")
endfunction()

function(heddle_add_golden_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "DROP_IN;REQUIRE_PARALLEL"
                        "OUTPUT;HELPERS;TARGET;TUNING;LIBRARY"
                        "SOURCES;ARCH;FUNCTIONS;EXCLUDE;OPTIONS;FLAGS")
  set(caller "heddle_add_golden_test(${name})")
  if(NOT arg_OUTPUT)
    message(FATAL_ERROR "${caller} needs OUTPUT, the committed file")
  endif()
  set(others ${ARGN})
  list(REMOVE_ITEM others LIBRARY ${arg_LIBRARY} OUTPUT ${arg_OUTPUT} HELPERS ${arg_HELPERS})
  if(NOT arg_LIBRARY)
    _heddle_read_arguments("${caller}" sources options)
  elseif(others OR NOT TARGET ${arg_LIBRARY}_generate)
    message(FATAL_ERROR "${caller} takes LIBRARY, from heddle_add_library, with only OUTPUT and "
                        "HELPERS")
  else()
    get_target_property(sources ${arg_LIBRARY} HEDDLE_SOURCES)
    get_target_property(options ${arg_LIBRARY} HEDDLE_OPTIONS)
    get_target_property(arg_DROP_IN ${arg_LIBRARY} HEDDLE_DROP_INS)
    get_target_property(folder ${arg_LIBRARY} HEDDLE_FOLDER)
    list(PREPEND options -p "${folder}")
  endif()

  # Relative paths, so that the files are the same in every checkout.
  set(command "${CMAKE_COMMAND}" -E env "CC=${CMAKE_C_COMPILER}" "CXX=${CMAKE_CXX_COMPILER}"
              "$<TARGET_FILE:heddle::heddle>" gen -o "${arg_OUTPUT}")
  if(arg_HELPERS)
    list(APPEND command "--helpers=${arg_HELPERS}")
  endif()
  foreach(source IN LISTS sources)
    cmake_path(RELATIVE_PATH source)
    list(APPEND command "${source}")
  endforeach()
  if(arg_DROP_IN)
    _heddle_drop_in_files("${arg_OUTPUT}." "${sources}" drop_ins)
    list(TRANSFORM drop_ins PREPEND --drop-in=)
    list(APPEND command ${drop_ins})
  endif()
  if(arg_FLAGS)
    list(APPEND options -- ${arg_FLAGS})
  endif()

  add_test(NAME ${name} COMMAND ${command} --check ${options}
           WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}" COMMAND_EXPAND_LISTS)
  cmake_path(GET arg_OUTPUT PARENT_PATH output_folder)
  get_filename_component(helpers_folder "${arg_HELPERS}" DIRECTORY)
  add_custom_target(${name}_refresh
    COMMAND "${CMAKE_COMMAND}" -E make_directory "${output_folder}" "${helpers_folder}" .
    COMMAND ${command} ${options}
    WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}" COMMENT "Refreshing ${arg_OUTPUT}"
    COMMAND_EXPAND_LISTS VERBATIM)
  if(arg_LIBRARY)
    add_dependencies(${name}_refresh ${arg_LIBRARY}_generate)
  endif()
  if(NOT TARGET heddle_refresh_golden)
    add_custom_target(heddle_refresh_golden)
  endif()
  add_dependencies(heddle_refresh_golden ${name}_refresh)
endfunction()

# Turns the caller's arg_* variables into absolute sources and the options of `heddle gen`.
function(_heddle_read_arguments caller sources_out options_out)
  if(DEFINED arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "${caller} does not know '${arg_UNPARSED_ARGUMENTS}'")
  elseif(NOT arg_SOURCES)
    message(FATAL_ERROR "${caller} needs SOURCES")
  elseif(arg_TARGET AND NOT arg_TARGET MATCHES "^(cuda|hip|cpu)$")
    message(FATAL_ERROR "${caller}: TARGET is cuda, hip or cpu, not '${arg_TARGET}'")
  endif()
  set(sources "")
  foreach(source IN LISTS arg_SOURCES)
    cmake_path(ABSOLUTE_PATH source NORMALIZE)
    list(APPEND sources "${source}")
  endforeach()
  set(options ${arg_FUNCTIONS})
  list(TRANSFORM options PREPEND --function=)
  list(TRANSFORM arg_EXCLUDE PREPEND --exclude=)
  list(APPEND options ${arg_EXCLUDE})
  if(arg_TARGET)
    list(APPEND options --target=${arg_TARGET})
  endif()
  if(arg_ARCH)
    list(GET arg_ARCH 0 tuned)
    list(APPEND options --arch=${tuned})
  endif()
  if(arg_TUNING)
    cmake_path(ABSOLUTE_PATH arg_TUNING NORMALIZE)
    list(APPEND options "--tuning=${arg_TUNING}")
  endif()
  if(arg_REQUIRE_PARALLEL)
    list(APPEND options --require-parallel)
  endif()
  list(APPEND options ${arg_OPTIONS})
  set(${sources_out} "${sources}" PARENT_SCOPE)
  set(${options_out} "${options}" PARENT_SCOPE)
endfunction()

# A file for each source, with its extension. Namesakes from two folders are kept apart.
function(_heddle_drop_in_files prefix sources out)
  set(files "")
  foreach(source IN LISTS sources)
    cmake_path(GET source FILENAME file)
    while("${prefix}${file}" IN_LIST files)
      string(PREPEND file _)
    endwhile()
    list(APPEND files "${prefix}${file}")
  endforeach()
  set(${out} "${files}" PARENT_SCOPE)
endfunction()

# Adds the target NAME_generate. heddle leaves an unchanged file alone, so its files are by-products
# of a stamp: as outputs, Make would find them out of date for ever.
function(_heddle_generate name kernels depends)
  foreach(property FOLDER HEADER SOURCES DROP_INS OPTIONS)
    get_target_property(${property} ${name} HEDDLE_${property})
  endforeach()
  list(TRANSFORM DROP_INS PREPEND --drop-in= OUTPUT_VARIABLE drop_in_options)
  cmake_path(GET HEADER PARENT_PATH header_folder)
  set(folders "${FOLDER}/emitted" "${header_folder}" "${FOLDER}/calls")
  set(helpers "${FOLDER}/emitted/heddle_helpers.h")
  set(forget_headers "")
  if(CMAKE_GENERATOR MATCHES "Makefiles")
    # Make knows nothing of by-products, but removing one changes its folder.
    file(MAKE_DIRECTORY ${folders})
    list(APPEND depends ${folders})
    # CMake adds each depfile to the last, so a removed header would run heddle in every build.
    set(forget_headers COMMAND "${CMAKE_COMMAND}" -E rm -f
                       "CMakeFiles/${name}_generate.dir/compiler_depend.internal")
  endif()
  # CMake cannot read the escape that a '%' in the build's path would need.
  cmake_path(RELATIVE_PATH FOLDER BASE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}" OUTPUT_VARIABLE near)
  add_custom_command(
    OUTPUT "${FOLDER}/stamp"
    BYPRODUCTS "${kernels}" "${HEADER}" "${helpers}" ${DROP_INS}
    COMMAND "${CMAKE_COMMAND}" -E make_directory ${folders}
    COMMAND heddle::heddle gen ${SOURCES} -p "${FOLDER}" -o "${kernels}" --header "${HEADER}"
            --helpers "${helpers}" ${drop_in_options} --depfile "${FOLDER}/stamp.d"
            --depfile-target "${near}/stamp" ${OPTIONS}
    ${forget_headers}
    COMMAND "${CMAKE_COMMAND}" -E touch "${FOLDER}/stamp"
    DEPENDS "$<TARGET_FILE:heddle::heddle>" ${SOURCES} "${FOLDER}/compile_commands.json" ${depends}
    DEPFILE "${FOLDER}/stamp.d"
    COMMENT "Generating the kernels of ${name}"
    COMMAND_EXPAND_LISTS VERBATIM)
  add_custom_target(${name}_generate DEPENDS "${FOLDER}/stamp")
  add_dependencies(${name} ${name}_generate)
endfunction()

function(_heddle_finish_library name)
  get_target_property(awaited ${name} MANUALLY_ADDED_DEPENDENCIES)
  list(REMOVE_ITEM awaited ${name}_generate)
  if(awaited)
    add_dependencies(${name}_generate ${awaited})
  endif()
  _heddle_record_sources(${name})
  _heddle_hide_macros(${name})
endfunction()
