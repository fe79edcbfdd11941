cmake_minimum_required(VERSION 3.22)
project(a2av VERSION 0.1.0 DESCRIPTION "Capture and replay MPI_Alltoallv" LANGUAGES C CXX)

option(A2AV_TESTS "Build the tests and benchmarks" OFF)
option(A2AV_WERROR "Treat warnings as errors" OFF)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
# The build tree has the shape of an installation, because a2av finds its libraries from its own path.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")
# An MPI from a module or a home folder is still found after installation.
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)

include(cmake/Dependencies.cmake)

add_library(a2av_options INTERFACE)
target_include_directories(a2av_options INTERFACE "${PROJECT_SOURCE_DIR}")
# Without contraction into fused multiply-adds, a seed gives the same matrix under every compiler.
target_compile_options(a2av_options INTERFACE
  -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion -ffp-contract=off
  $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict> # GCC 12 warns falsely of std::string's operator+
  $<$<BOOL:${A2AV_WERROR}>:-Werror>)

foreach(folder base trace capture generators placement analysis replay report cli)
  add_subdirectory(${folder})
endforeach()
install(DIRECTORY patterns DESTINATION share/a2av)

if(A2AV_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
