# The recorder's logic, free of MPI so that it is unit-tested.
add_library(a2av_recording STATIC
  log/call_stack.cpp log/devices.cpp log/log_writer.cpp log/own_heap.cpp log/prober.cpp log/rank_capture.cpp
  log/recorder.cpp log/requests.cpp log/settings.cpp log/step_store.cpp log/summary.cpp log/threads.cpp log/timeline.cpp
  log/type_maps.cpp)
target_link_libraries(a2av_recording PUBLIC a2av_probes a2av_in_process PRIVATE a2av_secrets a2av::xxhash_header ${CMAKE_DL_LIBS})
if(NOT A2AV_SANITIZE AND NOT A2AV_SANITIZE_MPI)
  # For the recorders too, but not for the tests that link it.
  target_compile_options(a2av_recording PRIVATE -O3 INTERFACE $<$<STREQUAL:$<TARGET_PROPERTY:TYPE>,MODULE_LIBRARY>:-O3>)
endif()
set_target_properties(a2av_recording PROPERTIES
  POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)

if(NOT A2AV_WITH_MPI)
  return()
endif()

# A call passes through a dozen small functions in several files, and every nanosecond of that is overhead.
include(CheckIPOSupported)
check_ipo_supported(RESULT whole_program LANGUAGES CXX)
if(A2AV_SANITIZE_MPI)
  set(whole_program OFF) # instrumented, it would take minutes to link
else()
  set(allocation recorders/allocation.cpp) # the sanitizers watch only their own heap
endif()
set_target_properties(a2av_recording PROPERTIES INTERPROCEDURAL_OPTIMIZATION ${whole_program})
if(whole_program AND CMAKE_CXX_COMPILER_ID MATCHES Clang)
  # Its objects are then bitcode, which the tests' linker reads only if it is told to.
  target_link_options(a2av_recording INTERFACE -flto=thin)
endif()

a2av_add_preload(a2av_capture SOURCES wrappers/library.cpp wrappers/wrappers.cpp
  MODULE recorder MODULE_LIBRARIES a2av_recording WHOLE_PROGRAM ${whole_program}
  MODULE_SOURCES recorders/call_traffic.cpp recorders/clock_exchange.cpp recorders/collectives.cpp recorders/communicators.cpp recorders/completion.cpp
    recorders/datatypes.cpp recorders/lifetime.cpp recorders/rest.cpp recorders/starts.cpp recorders/topology.cpp recorders/type_contents.cpp
    recorders/windows.cpp recorders/world_group.cpp ${allocation})
