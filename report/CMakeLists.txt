set(modules dom format search scale table_data axes bars rows curves fabric table save figure heat_data heat patterns
  timeline main)
list(TRANSFORM modules REPLACE ".+" "page/\\0.js" OUTPUT_VARIABLE module_files)
list(JOIN modules "," module_list)
add_custom_command(OUTPUT page_sources.cpp
  COMMAND "${CMAKE_COMMAND}" "-DFOLDER=${CMAKE_CURRENT_SOURCE_DIR}/page" "-DMODULES=${module_list}" -DOUTPUT=page_sources.cpp
    -P "${PROJECT_SOURCE_DIR}/cmake/EmbedPage.cmake"
  DEPENDS page/index.html page/style.css ${module_files} ../cmake/EmbedPage.cmake VERBATIM)
set_source_files_properties(page_sources.cpp PROPERTIES COMPILE_OPTIONS -Wno-overlength-strings)

add_library(a2av_report STATIC
  axes.cpp comparison_json.cpp comparison_text.cpp info_json.cpp info_text.cpp page.cpp page_sources.cpp palette.cpp
  proposal_text.cpp svg_heatmap.cpp terminal_heatmap.cpp
  sections/fabric.cpp sections/patterns.cpp sections/platforms.cpp sections/replay.cpp sections/summary.cpp
  sections/time.cpp)
target_link_libraries(a2av_report PUBLIC a2av_analysis a2av_placement)
