# The recorder's logic, free of MPI so that it is unit-tested.
add_library(a2av_recording STATIC
  log/call_stack.cpp log/launch_name.cpp log/log_writer.cpp log/prober.cpp log/quick_clock.cpp log/rank_capture.cpp
  log/recorder.cpp log/requests.cpp log/roll_call.cpp log/settings.cpp log/type_maps.cpp)
target_link_libraries(a2av_recording PUBLIC a2av_probes a2av_mpi_options PRIVATE a2av::xxhash_header)
target_compile_options(a2av_recording PUBLIC -O3)
set_target_properties(a2av_recording PROPERTIES
  POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)

# Running a user's command with the preload; linked into a2av.
add_library(a2av_launching STATIC
  launcher/child.cpp launcher/command_line.cpp launcher/forwarding.cpp launcher/installation.cpp launcher/linked_mpi.cpp
  launcher/process_tree.cpp)
target_link_libraries(a2av_launching PUBLIC a2av_base PRIVATE ${CMAKE_DL_LIBS})

if(NOT A2AV_WITH_MPI)
  return()
endif()

# A call passes through a dozen small functions in several files, and every nanosecond of that is overhead.
include(CheckIPOSupported)
check_ipo_supported(RESULT whole_program LANGUAGES CXX)
set_target_properties(a2av_recording PROPERTIES INTERPROCEDURAL_OPTIMIZATION ${whole_program})
if(whole_program AND CMAKE_CXX_COMPILER_ID MATCHES Clang)
  # Its objects are then bitcode, which the tests' linker reads only if it is told to.
  target_link_options(a2av_recording INTERFACE -flto=thin)
endif()

# The preloaded file must not bring a C++ runtime into a process that may need a newer one of its own.
add_library(a2av_capture SHARED
  preload/exports.cpp preload/loaded_object.cpp preload/resolve.cpp preload/srun_export.cpp preload/wrappers.cpp)
target_link_libraries(a2av_capture PRIVATE a2av_options a2av_mpi_options ${CMAKE_DL_LIBS} Threads::Threads)
target_compile_options(a2av_capture PRIVATE -fno-exceptions -fno-rtti -fno-optimize-sibling-calls)
target_link_options(a2av_capture PRIVATE
  LINKER:--as-needed LINKER:--no-undefined "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/preload/exports.map")
# See preload/exports.cpp. Its symbol table is kept off executable pages, which a system may forbid to write.
target_link_options(a2av_capture PRIVATE LINKER:-z,initfirst LINKER:-z,separate-code)
set_target_properties(a2av_capture PROPERTIES CXX_VISIBILITY_PRESET hidden)
install(TARGETS a2av_capture LIBRARY DESTINATION lib)

# A recorder takes MPI's headers only: its symbols come from the application's own library.
function(a2av_add_recorder abi)
  set(target a2av_recorder_${abi})
  add_library(${target} MODULE
    mpi/clock_exchange.cpp mpi/collectives.cpp mpi/communicators.cpp mpi/completion.cpp mpi/datatypes.cpp
    mpi/lifetime.cpp mpi/passing.cpp mpi/type_contents.cpp mpi/world_group.cpp)
  target_include_directories(${target} SYSTEM PRIVATE ${ARGN})
  target_compile_definitions(${target} PRIVATE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
  target_link_libraries(${target} PRIVATE a2av_recording Threads::Threads ${CMAKE_DL_LIBS})
  target_link_options(${target} PRIVATE
    -static-libstdc++ LINKER:--gc-sections "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/mpi/exports.map")
  set_target_properties(${target} PROPERTIES CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON
    INTERPROCEDURAL_OPTIMIZATION ${whole_program}
    LIBRARY_OUTPUT_DIRECTORY "${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/a2av")
  add_dependencies(a2av_capture ${target})
  install(TARGETS ${target} LIBRARY DESTINATION lib/a2av)
endfunction()

a2av_add_recorder(${A2AV_MPI_ABI} ${A2AV_MPI_INCLUDE_DIRS})
a2av_add_recorder(standard "${CMAKE_CURRENT_SOURCE_DIR}/mpi/standard_abi")
if(A2AV_OTHER_MPI_FOUND)
  a2av_add_recorder(${A2AV_OTHER_MPI_ABI} ${A2AV_OTHER_MPI_INCLUDE_DIRS})
endif()

# Open MPI 4 reads from these which variables to pass on to remote ranks; see launcher/forwarding.cpp.
foreach(file forward.conf forward-library-path.conf)
  configure_file(launcher/${file} "${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/a2av/${file}" COPYONLY)
  install(FILES launcher/${file} DESTINATION lib/a2av)
endforeach()
# LD_PRELOAD cannot name a path with a space, so the library is also found by name in this folder.
file(CREATE_LINK ../liba2av_capture.so "${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/a2av/liba2av_capture.so" SYMBOLIC)
install(FILES "${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/a2av/liba2av_capture.so" DESTINATION lib/a2av)
