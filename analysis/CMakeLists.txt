add_library(a2av_analysis STATIC
  case_matching.cpp comparison.cpp explanation.cpp explanation_text.cpp platform.cpp result.cpp result_export.cpp result_reader.cpp result_text.cpp
  result_writer.cpp run_json.cpp statistics.cpp)
target_link_libraries(a2av_analysis PUBLIC a2av_trace PRIVATE Boost::headers)
