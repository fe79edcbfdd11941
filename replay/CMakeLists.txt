# What needs no MPI, so that it is unit-tested, and built once for the replay and the simulator.
add_library(a2av_planning STATIC
  casting.cpp conductor.cpp job.cpp overlap.cpp payload.cpp plan.cpp planner.cpp rank_figures.cpp sample_book.cpp
  traffic.cpp)
target_link_libraries(a2av_planning PUBLIC a2av_analysis a2av_generators a2av_placement)
set_source_files_properties(payload.cpp PROPERTIES COMPILE_OPTIONS -O3)

# No MPI either, but these read the table of exchanges, which each program brings.
add_library(a2av_programme OBJECT EXCLUDE_FROM_ALL experiments.cpp options.cpp programme.cpp)
target_link_libraries(a2av_programme PUBLIC a2av_planning)

set(exchange_sources communicator.cpp world.cpp
  exchanges/bruck.cpp exchanges/direct.cpp exchanges/layout.cpp exchanges/library.cpp exchanges/node.cpp
  exchanges/stages.cpp exchanges/table.cpp)

if(TARGET MPI::MPI_CXX)
  add_executable(a2av-replay ${exchange_sources}
    buffers.cpp caches.cpp cluster.cpp common_clock.cpp findings.cpp launch.cpp ledger.cpp main.cpp preparation.cpp
    probes.cpp runner.cpp starter.cpp exchanges/neighbor.cpp exchanges/open_mpi.cpp)
  target_link_libraries(a2av-replay PRIVATE a2av_mpi_options a2av_programme MPI::MPI_CXX Threads::Threads ${CMAKE_DL_LIBS})
  # Open MPI 4's wrapper adds its C++ bindings, which Open MPI 5 lacks.
  target_link_options(a2av-replay PRIVATE LINKER:--as-needed)
  set_source_files_properties(main.cpp PROPERTIES COMPILE_DEFINITIONS A2AV_VERSION="${PROJECT_VERSION}")
  install(TARGETS a2av-replay RUNTIME DESTINATION bin)
endif()

if(TARGET a2av::simgrid)
  add_executable(a2av-replay-smpi ${exchange_sources} simulated/cluster.cpp simulated/main.cpp)
  target_compile_definitions(a2av-replay-smpi PRIVATE A2AV_SIMULATED)
  target_include_directories(a2av-replay-smpi SYSTEM PRIVATE "${A2AV_simgrid_INCLUDE_DIR}/smpi")
  # The time goes into SimGrid's own code, and its headers are slow to optimise.
  target_compile_options(a2av-replay-smpi PRIVATE -O0)
  target_link_libraries(a2av-replay-smpi PRIVATE a2av_programme a2av::simgrid)
  install(TARGETS a2av-replay-smpi RUNTIME DESTINATION bin)
endif()
