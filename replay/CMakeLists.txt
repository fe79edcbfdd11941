# What needs no MPI, so that it is unit-tested.
add_library(a2av_planning STATIC conductor.cpp job.cpp overlap.cpp payload.cpp plan.cpp planner.cpp sample_book.cpp)
target_link_libraries(a2av_planning PUBLIC a2av_analysis a2av_generators)
set_source_files_properties(payload.cpp PROPERTIES COMPILE_OPTIONS -O3)

add_executable(a2av-replay
  buffers.cpp caches.cpp cluster.cpp common_clock.cpp communicator.cpp findings.cpp launch.cpp ledger.cpp main.cpp options.cpp
  runner.cpp starter.cpp world.cpp
  exchanges/bruck.cpp exchanges/direct.cpp exchanges/layout.cpp exchanges/library.cpp exchanges/neighbor.cpp
  exchanges/node.cpp exchanges/open_mpi.cpp exchanges/stages.cpp exchanges/table.cpp)
target_link_libraries(a2av-replay PRIVATE a2av_planning MPI::MPI_CXX Threads::Threads)
set_source_files_properties(main.cpp PROPERTIES COMPILE_DEFINITIONS A2AV_VERSION="${PROJECT_VERSION}")
install(TARGETS a2av-replay RUNTIME DESTINATION bin)
