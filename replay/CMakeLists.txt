# What needs no MPI, so that it is unit-tested, and built once for the replay and the simulator.
add_library(a2av_planning STATIC
  options.cpp state_check.cpp
  experiments/condition.cpp experiments/design.cpp experiments/evened.cpp experiments/explain.cpp
  experiments/traffic_part.cpp experiments/workload.cpp
  plan/communicators.cpp plan/graphs.cpp plan/laid_out.cpp plan/launch_planner.cpp plan/overlap.cpp plan/plan.cpp
  plan/planner.cpp plan/scatter.cpp plan/states.cpp plan/surroundings.cpp
  runtime/payload.cpp
  sampling/case_samples.cpp sampling/draw.cpp sampling/drawn_rounds.cpp sampling/ledger.cpp sampling/sampler.cpp
  sampling/start_rule.cpp
  output/closing_text.cpp output/output_folder.cpp output/result_draft.cpp)
target_link_libraries(a2av_planning PUBLIC a2av_exchange a2av_generators a2av_text)
set_source_files_properties(runtime/payload.cpp PROPERTIES COMPILE_OPTIONS -O3)

if(TARGET MPI::MPI_CXX)
  add_executable(a2av-replay
    launch.cpp link_check.cpp main.cpp
    runtime/buffers.cpp runtime/common_clock.cpp runtime/cooler.cpp runtime/distribution.cpp runtime/link_probes.cpp runtime/machine.cpp
    runtime/own_call.cpp runtime/reducer.cpp runtime/runner.cpp runtime/splitting.cpp runtime/stager.cpp
    runtime/synchroniser.cpp runtime/variables.cpp runtime/window.cpp runtime/workers.cpp runtime/world.cpp)
  target_link_libraries(a2av-replay PRIVATE a2av_exchange_mpi a2av_planning a2av_probes Threads::Threads)
  # Open MPI 4's wrapper adds its C++ bindings, which Open MPI 5 lacks.
  target_link_options(a2av-replay PRIVATE LINKER:--as-needed)
  set_source_files_properties(main.cpp PROPERTIES COMPILE_DEFINITIONS A2AV_VERSION="${PROJECT_VERSION}")
  install(TARGETS a2av-replay RUNTIME DESTINATION bin)
endif()
