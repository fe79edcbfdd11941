# What the modules use inside an application. It needs no MPI, so it is unit-tested.
add_library(a2av_in_process STATIC host_board.cpp launch_name.cpp process.cpp)
target_link_libraries(a2av_in_process PUBLIC a2av_options a2av_mpi_options)
set_target_properties(a2av_in_process PROPERTIES
  POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)

if(NOT A2AV_WITH_MPI)
  return()
endif()

# A preloaded file must not bring a C++ runtime into a process that may need a newer one of its own.
add_library(a2av_preloading OBJECT exports.cpp loaded_object.cpp resolve.cpp srun_export.cpp)
target_link_libraries(a2av_preloading PUBLIC a2av_options a2av_mpi_options ${CMAKE_DL_LIBS} Threads::Threads)
target_compile_options(a2av_preloading PUBLIC -fno-exceptions -fno-rtti -fno-optimize-sibling-calls)
target_link_options(a2av_preloading INTERFACE
  LINKER:--as-needed LINKER:--no-undefined "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
# See exports.hpp. The symbol table is kept off executable pages, which a system may forbid to write.
target_link_options(a2av_preloading INTERFACE LINKER:-z,initfirst LINKER:-z,separate-code)
set_target_properties(a2av_preloading PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden)

# A module takes MPI's headers only: its symbols come from the application's own library.
function(a2av_add_module preload target headers)
  add_library(${target} MODULE ${arg_MODULE_SOURCES}
    "${PROJECT_SOURCE_DIR}/core/preload/mpi_services.cpp" "${PROJECT_SOURCE_DIR}/core/preload/roll_call.cpp")
  target_include_directories(${target} SYSTEM PRIVATE ${headers})
  target_compile_definitions(${target} PRIVATE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
  target_link_libraries(${target} PRIVATE ${arg_MODULE_LIBRARIES} a2av_in_process Threads::Threads ${CMAKE_DL_LIBS})
  target_link_options(${target} PRIVATE
    -static-libstdc++ LINKER:--gc-sections "LINKER:--version-script=${PROJECT_SOURCE_DIR}/core/preload/module.map")
  set_target_properties(${target} PROPERTIES CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON
    INTERPROCEDURAL_OPTIMIZATION "${arg_WHOLE_PROGRAM}"
    LIBRARY_OUTPUT_DIRECTORY "${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/a2av")
  add_dependencies(${preload} ${target})
  install(TARGETS ${target} LIBRARY DESTINATION lib/a2av)
endfunction()

# lib${name}.so, and its modules: liba2av_${MODULE}_ABI.so for each ABI whose headers are at hand.
function(a2av_add_preload name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "MODULE;WHOLE_PROGRAM" "SOURCES;MODULE_SOURCES;MODULE_LIBRARIES")
  set(target ${name}_preload)
  add_library(${target} SHARED ${arg_SOURCES})
  target_link_libraries(${target} PRIVATE a2av_preloading)
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ${name} CXX_VISIBILITY_PRESET hidden)
  install(TARGETS ${target} LIBRARY DESTINATION lib)

  set(module a2av_${arg_MODULE})
  a2av_add_module(${target} ${module}_${A2AV_MPI_ABI} "${A2AV_MPI_INCLUDE_DIRS}")
  if(A2AV_OTHER_ABIS)
    a2av_add_module(${target} ${module}_standard "${PROJECT_SOURCE_DIR}/core/preload/standard_abi")
  endif()
  if(A2AV_OTHER_ABIS AND A2AV_OTHER_MPI_FOUND)
    a2av_add_module(${target} ${module}_${A2AV_OTHER_MPI_ABI} "${A2AV_OTHER_MPI_INCLUDE_DIRS}")
  endif()

  # LD_PRELOAD cannot name a path with a space, so the library is also found by name in this folder.
  set(link "${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/a2av/lib${name}.so")
  file(MAKE_DIRECTORY "${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/a2av")
  file(CREATE_LINK ../lib${name}.so "${link}" SYMBOLIC)
  install(FILES "${link}" DESTINATION lib/a2av)
endfunction()
