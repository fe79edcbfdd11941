cmake_minimum_required(VERSION 3.22)
project(a2av VERSION 0.2.0 DESCRIPTION "Capture and replay MPI_Alltoallv" LANGUAGES C CXX)

option(A2AV_WITH_MPI "Build capture and replay" ON)
option(A2AV_WITH_SCOTCH "Use Scotch, if it is found" ON)
option(A2AV_WITH_SIMGRID "Use SimGrid, if it is found" ON)
option(A2AV_WITH_DW "Use libdw, if it is found" ON)
option(A2AV_OTHER_ABIS "Build capture and the exchange library for other MPI ABIs too" ON)
option(A2AV_PORTABLE "Link in all but the C library and MPI, for an archive" OFF)
option(A2AV_TESTS "Build the tests and benchmarks" OFF)
option(A2AV_SANITIZE "Use the address and undefined-behaviour sanitizers, and build the fuzzer (Clang)" OFF)
set(A2AV_SANITIZE_MPI "" CACHE STRING "Sanitizers for the code that runs under MPI: address,undefined or thread")
option(A2AV_WERROR "Treat warnings as errors" OFF)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
# Most of a small file's time goes into the standard headers. So the names in a target's files must differ.
set(CMAKE_UNITY_BUILD ON CACHE BOOL "Compile each target's files in a few batches")
set(CMAKE_UNITY_BUILD_BATCH_SIZE 32)
# The build tree has the shape of an installation, because a2av finds its libraries from its own path.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")
file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/share/a2av")
file(CREATE_LINK "${PROJECT_SOURCE_DIR}/patterns" "${PROJECT_BINARY_DIR}/share/a2av/patterns" SYMBOLIC)
file(CREATE_LINK "${PROJECT_SOURCE_DIR}/model/machines" "${PROJECT_BINARY_DIR}/share/a2av/machines" SYMBOLIC)
if(NOT A2AV_PORTABLE)
  # An MPI from a module or a home folder is still found after installation.
  set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)
endif()

include(cmake/Dependencies.cmake)
if(A2AV_WITH_MPI)
  include(cmake/Mpi.cmake)
endif()

add_library(a2av_options INTERFACE)
target_include_directories(a2av_options INTERFACE "${PROJECT_SOURCE_DIR}")
# Without contraction into fused multiply-adds, a seed gives the same matrix under every compiler.
target_compile_options(a2av_options INTERFACE
  -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion -ffp-contract=off
  $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict> # GCC 12 warns falsely of std::string's operator+
  $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage> # and takes a batch's files for headers
  $<$<BOOL:${A2AV_WERROR}>:-Werror>)
if(A2AV_SANITIZE)
  set(sanitizers -fsanitize=address,undefined,fuzzer-no-link -fno-sanitize-recover=all)
  # The checks on every pointer double the build, and overlap with the address sanitizer's.
  target_compile_options(a2av_options INTERFACE ${sanitizers} -fno-sanitize-coverage=stack-depth,indirect-calls
    -fno-sanitize=null,alignment,vptr,pointer-overflow,function,object-size)
  target_compile_definitions(a2av_options INTERFACE _GLIBCXX_ASSERTIONS)
  target_link_options(a2av_options INTERFACE ${sanitizers})
endif()

add_library(a2av_mpi_options INTERFACE)
if(A2AV_SANITIZE_MPI)
  target_compile_options(a2av_mpi_options INTERFACE -fsanitize=${A2AV_SANITIZE_MPI} -fno-sanitize-recover=all -O1 -g1)
  target_link_options(a2av_mpi_options INTERFACE -fsanitize=${A2AV_SANITIZE_MPI})
endif()

foreach(folder core/base core/trace core/preload core/probes core/result_format core/placement capture exchange generators
    analysis model report replay tools/launch tools/tuning tools/suite tools/cli)
  add_subdirectory(${folder})
endforeach()
if(CMAKE_BUILD_TYPE STREQUAL Release AND CMAKE_CXX_FLAGS_RELEASE MATCHES "-O[23]")
  # These mostly put words together and start launches. Optimising them further only slows the build.
  foreach(target a2av a2av_assembly a2av_launching a2av_report a2av_suite a2av_text a2av_tuning)
    target_compile_options(${target} PRIVATE -O1)
  endforeach()
endif()
include(cmake/Package.cmake)

if(A2AV_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
