# What needs no MPI, so that it is unit-tested.
add_library(a2av_planning STATIC
  options.cpp
  job/interrupts.cpp job/job_plan.cpp job/passages.cpp job/script.cpp
  plan/communicators.cpp plan/graphs.cpp plan/laid_out.cpp plan/launch_planner.cpp plan/plan.cpp
  plan/planner.cpp plan/scatter.cpp plan/states.cpp plan/surroundings.cpp
  rounds/case_samples.cpp rounds/draw.cpp rounds/drawn_rounds.cpp rounds/round_sums.cpp rounds/sampler.cpp
  rounds/start_rule.cpp
  record/result_draft.cpp record/warnings.cpp run/payload.cpp state/state_check.cpp)
target_link_libraries(a2av_planning PUBLIC a2av_experiments a2av_text)
set_source_files_properties(run/payload.cpp PROPERTIES COMPILE_OPTIONS -O3)

if(TARGET MPI::MPI_CXX)
  add_executable(a2av-replay
    main.cpp replay.cpp links/link_check.cpp links/link_probes.cpp memory/cuda.cpp memory/memories.cpp
    job/collectives.cpp job/job_replay.cpp job/mailbox.cpp job/player.cpp
    run/common_clock.cpp run/distribution.cpp run/own_call.cpp run/reducer.cpp run/runner.cpp run/rebuilt.cpp
    run/synchroniser.cpp run/window.cpp run/workers.cpp
    state/buffers.cpp state/library_sweeper.cpp state/state_setter.cpp world/machine.cpp world/variables.cpp world/world.cpp)
  target_link_libraries(a2av-replay PRIVATE a2av_exchange_mpi a2av_planning a2av_probes Threads::Threads)
  # Open MPI 4's wrapper adds its C++ bindings, which Open MPI 5 lacks.
  target_link_options(a2av-replay PRIVATE LINKER:--as-needed)
  set_source_files_properties(main.cpp PROPERTIES COMPILE_DEFINITIONS A2AV_VERSION="${PROJECT_VERSION}")
  install(TARGETS a2av-replay RUNTIME DESTINATION bin)
endif()
