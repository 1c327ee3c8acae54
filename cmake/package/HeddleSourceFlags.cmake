# heddle must read a source as the library would compile it, and only CMake knows how that is. So
# the library compiles a stand-in for each source: its drop-in file, or else an empty one. CMake
# exports the stand-ins' commands, and HeddleWriteDatabase.cmake gives them to the sources.

function(_heddle_language_of source out)
  get_property(language SOURCE "${source}" PROPERTY LANGUAGE)
  if(language MATCHES "^(C|CXX)$")
    set(${out} ${language} PARENT_SCOPE)
  elseif(source MATCHES "\\.[ch]$")
    set(${out} C PARENT_SCOPE)
  else()
    set(${out} CXX PARENT_SCOPE)
  endif()
endfunction()

# Writes sources.cmake in the library's folder, with a call for each source, and adds the rule that
# turns it into a database.
function(_heddle_record_sources name)
  foreach(property FOLDER SOURCES DROP_INS)
    get_target_property(${property} ${name} HEDDLE_${property})
  endforeach()
  set(text "")
  set(exported "")
  set(number 0)
  foreach(source stand_in IN ZIP_LISTS SOURCES DROP_INS)
    _heddle_language_of("${source}" language)
    if(NOT CMAKE_${language}_COMPILER_LOADED)
      if(DROP_INS)
        message(FATAL_ERROR "heddle_add_library(${name}): DROP_IN compiles ${source}, so the "
                            "project must enable the language ${language}")
      endif()
      _heddle_uncompiled_source(${name} "${source}" ${language} call)
      string(APPEND text "${call}")
      continue()
    endif()
    if(NOT DROP_INS)
      math(EXPR number "${number} + 1")
      set(extension_C c)
      set(extension_CXX cpp)
      set(stand_in "${FOLDER}/flags/${number}.${extension_${language}}")
      file(GENERATE OUTPUT "${stand_in}" CONTENT "typedef int heddle_stand_in;\n")
      target_sources(${name} PRIVATE "${stand_in}")
    endif()
    _heddle_compile_alike(${name} "${source}" "${stand_in}")
    string(APPEND text "add_like([==[${source}]==] [==[${stand_in}]==])\n")
    set(exported "${CMAKE_BINARY_DIR}/compile_commands.json")
  endforeach()
  set_property(TARGET ${name} PROPERTY EXPORT_COMPILE_COMMANDS ON)

  # The text is evaluated for each enabled language.
  get_property(enabled GLOBAL PROPERTY ENABLED_LANGUAGES)
  list(GET enabled 0 evaluated)
  file(GENERATE OUTPUT "${FOLDER}/sources.cmake" CONTENT "${text}"
       CONDITION "$<COMPILE_LANGUAGE:${evaluated}>" TARGET ${name})
  add_custom_command(
    OUTPUT "${FOLDER}/compile_commands.json"
    COMMAND "${CMAKE_COMMAND}" "-DFOLDER=${FOLDER}" "-DEXPORTED=${exported}"
            -P "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/HeddleWriteDatabase.cmake"
    DEPENDS "${FOLDER}/sources.cmake" ${exported}
    COMMENT "" VERBATIM)
endfunction()

# The stand-in gets the source's own properties, and a drop-in file finds the headers beside that.
function(_heddle_compile_alike name source stand_in)
  set(files "${stand_in}")
  foreach(config IN LISTS CMAKE_CONFIGURATION_TYPES)
    string(REPLACE "$<CONFIG>" ${config} file "${stand_in}")
    list(APPEND files "${file}")
  endforeach()
  foreach(property COMPILE_DEFINITIONS INCLUDE_DIRECTORIES COMPILE_OPTIONS COMPILE_FLAGS
                   SKIP_PRECOMPILE_HEADERS LANGUAGE)
    get_property(value SOURCE "${source}" PROPERTY ${property})
    if(value)
      set_property(SOURCE ${files} PROPERTY ${property} "${value}")
    endif()
  endforeach()
  # Each needs a command of its own, which names no file that the build has yet to write.
  set_source_files_properties(${files} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON
                                                  CXX_SCAN_FOR_MODULES OFF)
  get_target_property(drop_ins ${name} HEDDLE_DROP_INS)
  if(drop_ins)
    cmake_path(GET source PARENT_PATH beside)
    set_property(SOURCE ${files} APPEND PROPERTY COMPILE_OPTIONS "-iquote${beside}")
  endif()
endfunction()

# CMake has no command for a language that is not enabled, so one is made from the properties.
function(_heddle_uncompiled_source name source language out)
  set(dialect_C c)
  set(dialect_CXX c++)
  _heddle_host_language(host)
  set(compiler "${CMAKE_${host}_COMPILER}")
  if(NOT compiler)
    set(compiler cc)
  endif()
  get_property(standard TARGET ${name} PROPERTY ${language}_STANDARD)
  get_property(extensions TARGET ${name} PROPERTY ${language}_EXTENSIONS)
  if(standard)
    set(standard -std=${dialect_${language}}${standard})
    if("${extensions}" STREQUAL "" OR extensions)
      string(REPLACE =c =gnu standard ${standard})
    endif()
  endif()
  foreach(property COMPILE_DEFINITIONS INCLUDE_DIRECTORIES COMPILE_OPTIONS COMPILE_FLAGS)
    get_property(own_${property} SOURCE "${source}" PROPERTY ${property})
    set(${property} "$<TARGET_PROPERTY:${name},${property}>")
  endforeach()
  if(CMAKE_INCLUDE_CURRENT_DIR)
    list(PREPEND INCLUDE_DIRECTORIES "${CMAKE_CURRENT_BINARY_DIR}" "${CMAKE_CURRENT_SOURCE_DIR}")
  endif()
  string(CONCAT call "add_uncompiled([==[${source}]==] [==[${compiler}]==]\n"
         "  [==[${COMPILE_DEFINITIONS};${own_COMPILE_DEFINITIONS}]==]\n"
         "  [==[${own_INCLUDE_DIRECTORIES};${INCLUDE_DIRECTORIES}]==]\n"
         "  [==[-x${dialect_${language}};SHELL:${CMAKE_${language}_FLAGS} ${COMPILE_FLAGS};"
         "${standard};${COMPILE_OPTIONS};SHELL:${own_COMPILE_FLAGS};${own_COMPILE_OPTIONS}]==])\n")
  set(${out} "${call}" PARENT_SCOPE)
endfunction()
