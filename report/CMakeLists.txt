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
  text/comparison_text.cpp text/explanation_text.cpp text/findings.cpp text/info_text.cpp text/links_text.cpp
  text/platform_text.cpp text/proposal_text.cpp text/rates_text.cpp text/rest_text.cpp text/whole_job_text.cpp text/result_text.cpp
  text/series_text.cpp text/site_text.cpp)
target_link_libraries(a2av_text PUBLIC a2av_experiments)

add_library(a2av_report STATIC page_sources.cpp
  export/matrices.cpp export/result_export.cpp export/result_tables.cpp export/trace_tables.cpp
  page/charts/axis.cpp page/charts/charts.cpp page/charts/wiring.cpp svg/sheet.cpp
  heat/axes.cpp heat/heat.cpp heat/palette.cpp heat/svg_heatmap.cpp heat/terminal_heatmap.cpp
  json/comparison_json.cpp json/info_json.cpp json/parts.cpp json/platform_json.cpp json/suite_json.cpp
  
  page/sections/assembly.cpp page/figure.cpp page/figure_files.cpp page/page_html.cpp page/picks.cpp page/timed_calls.cpp
  page/sections/captures.cpp page/sections/model.cpp page/sections/ranking.cpp
  page/sections/fabric.cpp page/sections/patterns.cpp page/sections/platforms.cpp page/sections/replay.cpp
  page/sections/links.cpp page/sections/scaling.cpp page/sections/suite.cpp page/sections/summary.cpp page/sections/time.cpp
  page/sections/result_answer.cpp page/sections/trace_answer.cpp page/sections/trend.cpp page/sections/tuning.cpp
  text/calibration_text.cpp text/suite_text.cpp)
set_source_files_properties(page/sections/assembly.cpp PROPERTIES COMPILE_DEFINITIONS A2AV_VERSION="${PROJECT_VERSION}")
target_link_libraries(a2av_report PUBLIC a2av_model a2av_suite a2av_text a2av_tuning)
