heddle_component(explain
  SOURCES report.cpp plain_text.cpp lane_values.cpp warp_accesses.cpp sectors.cpp launches.cpp
          loop_sightings.cpp loop_verdicts.cpp rewrite_log.cpp kernel_memory.cpp text_report.cpp
          json_report.cpp
  LINKS heddle_pipeline heddle_emit heddle_llvm)
heddle_embed(heddle_explain generator/tools/explain/report.h explain_page explain/page.html)
heddle_embed(heddle_explain generator/tools/explain/report.h explain_style explain/page.css)
heddle_embed(heddle_explain generator/tools/explain/report.h explain_banks explain/banks.js)
heddle_embed(heddle_explain generator/tools/explain/report.h explain_details explain/details.js)
heddle_embed(heddle_explain generator/tools/explain/report.h explain_script explain/page.js)

# These drive the passes and the printer as the other commands do.
target_sources(heddle PRIVATE explain_command.cpp survey.cpp piece_report.cpp listing.cpp)
target_link_libraries(heddle PRIVATE heddle_explain)
