heddle_component(support LINKS heddle_ir heddle_target heddle_llvm)

set(folder ${PROJECT_SOURCE_DIR}/templates)
set(script ${PROJECT_SOURCE_DIR}/cmake/EmbedTemplates.cmake)
set(embedded ${CMAKE_CURRENT_BINARY_DIR}/embedded/templates.cpp)
file(GLOB_RECURSE names CONFIGURE_DEPENDS RELATIVE ${folder} ${folder}/[a-z]*)
list(TRANSFORM names PREPEND ${folder}/ OUTPUT_VARIABLE files)
add_custom_command(
  OUTPUT ${embedded}
  COMMAND ${CMAKE_COMMAND} -DFOLDER=${folder} "-DFILES=${names}" -DOUTPUT=${embedded} -P ${script}
  DEPENDS ${files} ${script}
  VERBATIM)
target_sources(heddle_support PRIVATE ${embedded})
