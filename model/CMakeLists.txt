add_library(a2av_model STATIC
  platform/library.cpp platform/parameters.cpp platform/platform_file.cpp platform/size_factors.cpp
  engine/costs.cpp engine/engine.cpp engine/even_call.cpp engine/job_engine.cpp engine/scenario.cpp engine/script.cpp
  engine/sweep.cpp engine/wiring.cpp
  fit/calibration.cpp fit/candidate.cpp fit/checks.cpp fit/inputs.cpp fit/least_squares.cpp fit/probe_trace.cpp
  fit/table_calls.cpp fit/targets.cpp fit/times_table.cpp
  predict/job.cpp predict/picture.cpp predict/placements.cpp predict/prediction.cpp predict/rest.cpp predict/savings.cpp
  predict/simulation.cpp)
target_link_libraries(a2av_model PUBLIC a2av_experiments PRIVATE a2av::xxhash a2av::yaml-cpp Boost::headers Threads::Threads)
target_compile_options(a2av_model PRIVATE -fopenmp-simd)

if(TARGET a2av::simgrid)
  add_executable(a2av-simgrid simgrid/main.cpp)
  target_link_libraries(a2av-simgrid PRIVATE a2av_base a2av::simgrid)
  # The time goes into SimGrid's own code, and its headers are slow to optimise.
  target_compile_options(a2av-simgrid PRIVATE -O0)
  install(TARGETS a2av-simgrid RUNTIME DESTINATION bin)
endif()
