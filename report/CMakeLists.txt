set(modules format dom search labels chart table save stage figure heat_data heat patterns timeline prose main)
list(TRANSFORM modules REPLACE ".+" "page/viewer/\\0.js" OUTPUT_VARIABLE module_files)
list(JOIN modules "," module_list)
add_custom_command(OUTPUT page_sources.cpp
  COMMAND "${CMAKE_COMMAND}" "-DFOLDER=${CMAKE_CURRENT_SOURCE_DIR}/page/viewer" "-DMODULES=${module_list}" -DOUTPUT=page_sources.cpp
    -P "${PROJECT_SOURCE_DIR}/cmake/EmbedPage.cmake"
  DEPENDS page/viewer/index.html page/viewer/style.css ${module_files} ../cmake/EmbedPage.cmake VERBATIM)
set_source_files_properties(page_sources.cpp PROPERTIES COMPILE_OPTIONS -Wno-overlength-strings)

# What the replay prints too.
add_library(a2av_text STATIC
  answers/comparison.cpp answers/explanation.cpp answers/findings.cpp answers/links.cpp answers/platform.cpp
  answers/runs.cpp answers/series.cpp answers/suite.cpp answers/sweep.cpp answers/trace.cpp answers/waits.cpp
  answers/whole_job.cpp document/figure.cpp document/terminal.cpp document/words.cpp)
target_link_libraries(a2av_text PUBLIC a2av_experiments)

add_library(a2av_report STATIC page_sources.cpp
  document/picks.cpp document/timed_calls.cpp
  export/matrices.cpp export/result_export.cpp export/result_tables.cpp export/timeline_export.cpp
  export/trace_tables.cpp
  page/charts/axis.cpp page/charts/charts.cpp page/charts/wiring.cpp svg/sheet.cpp
  heat/axes.cpp heat/heat.cpp heat/palette.cpp heat/svg_heatmap.cpp heat/terminal_heatmap.cpp
  json/comparison_json.cpp json/info_json.cpp json/parts.cpp json/platform_json.cpp json/suite_json.cpp
  page/figure_files.cpp page/page.cpp page/page_html.cpp
  pictures/fabric.cpp pictures/model.cpp pictures/patterns.cpp pictures/replay.cpp pictures/run.cpp pictures/sweep.cpp
  pictures/time.cpp)
set_source_files_properties(page/page.cpp PROPERTIES COMPILE_DEFINITIONS A2AV_VERSION="${PROJECT_VERSION}")
target_link_libraries(a2av_report PUBLIC a2av_text)
