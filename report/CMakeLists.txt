add_library(a2av_report STATIC
  axes.cpp comparison_json.cpp comparison_text.cpp info_json.cpp info_text.cpp palette.cpp proposal_text.cpp svg_heatmap.cpp
  terminal_heatmap.cpp)
target_link_libraries(a2av_report PUBLIC a2av_analysis a2av_placement)
