add_library(a2av_trace STATIC
  file/container.cpp file/metadata.cpp file/rest_section.cpp file/shared_codes.cpp file/shipped.cpp file/structure.cpp
  file/surroundings.cpp file/timeline_section.cpp file/timings.cpp file/trace_file.cpp
  import/dense.cpp import/graphs.cpp import/import.cpp import/labels.cpp import/matrix_market.cpp import/messages.cpp
  import/monitoring.cpp import/profiler.cpp import/profiler_files.cpp import/ucc.cpp import/unusable.cpp
  import/pytorch/entries.cpp import/pytorch/groups.cpp import/pytorch/pytorch.cpp import/pytorch/rank_file.cpp
  join/assemble.cpp join/clocks.cpp join/join.cpp join/launches.cpp join/layout_pool.cpp join/matching.cpp join/ordering.cpp
  join/logged_steps.cpp join/rank_log.cpp join/step_matching.cpp join/straightening.cpp join/summaries.cpp join/wander.cpp join/tallies.cpp join/timelines.cpp
  builder.cpp call_times.cpp cells.cpp stand_ins.cpp cohorts.cpp collectives.cpp device.cpp disagreement.cpp form.cpp kinds.cpp
  linked_steps.cpp overlap.cpp phases.cpp portions.cpp provenance.cpp rest.cpp rest_patterns.cpp rest_steps.cpp site_text.cpp trace.cpp
  timeline.cpp traffic.cpp validate.cpp)
target_link_libraries(a2av_trace PUBLIC a2av_base PRIVATE a2av::zstd a2av::xxhash Boost::headers)
if(TARGET a2av::dw)
  target_sources(a2av_trace PRIVATE join/symbols.cpp)
  target_link_libraries(a2av_trace PRIVATE a2av::dw)
else()
  target_sources(a2av_trace PRIVATE join/symbols_unavailable.cpp)
endif()
