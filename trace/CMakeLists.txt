add_library(a2av_trace STATIC
  builder.cpp distributions.cpp findings.cpp form.cpp heat.cpp kinds.cpp metrics.cpp portions.cpp profile.cpp
  timeline.cpp timing_metrics.cpp trace.cpp validate.cpp
  export/matrices.cpp export/tables.cpp
  file/container.cpp file/metadata.cpp file/structure.cpp file/timings.cpp file/trace_file.cpp
  import/dense.cpp import/import.cpp import/labels.cpp import/matrix_market.cpp import/messages.cpp
  import/profiler.cpp import/profiler_files.cpp import/ucc.cpp
  join/assemble.cpp join/clocks.cpp join/join.cpp join/matching.cpp join/ordering.cpp join/rank_log.cpp)
target_link_libraries(a2av_trace PUBLIC a2av_base PRIVATE a2av::zstd a2av::xxhash)
if(TARGET a2av::dw)
  target_sources(a2av_trace PRIVATE join/symbols.cpp)
  target_link_libraries(a2av_trace PRIVATE a2av::dw)
else()
  target_sources(a2av_trace PRIVATE join/symbols_unavailable.cpp)
endif()
