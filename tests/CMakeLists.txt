# Debian's own Python is the one that has its mpi4py and GPAW.
find_program(A2AV_PYTHON python3 HINTS /usr/bin REQUIRED)

add_subdirectory(unit)
set(suites)
if(A2AV_SANITIZE)
  add_subdirectory(fuzz)
  list(APPEND suites fuzz/test_*.py)
endif()
if(A2AV_WITH_MPI)
  enable_language(Fortran)
  find_package(MPI REQUIRED COMPONENTS C CXX Fortran)
  add_subdirectory(apps)
  add_subdirectory(benchmarks)
  list(APPEND suites browser/test_*.py cli/test_*.py docs/test_*.py mpi/test_*.py)
endif()

if(suites)
  file(GLOB scripts CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" ${suites})
endif()
foreach(script ${scripts})
  string(REGEX REPLACE "^(.*)/test_(.*)\\.py$" "\\1.\\2" name ${script})
  get_filename_component(label ${script} DIRECTORY)
  add_test(NAME ${name} COMMAND "${A2AV_PYTHON}" -B -m pytest -q -rs -p no:cacheprovider ${script}
    WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
  set_tests_properties(${name} PROPERTIES LABELS ${label} TIMEOUT 600
    ENVIRONMENT "A2AV_BUILD=${PROJECT_BINARY_DIR};A2AV_MPIEXEC=${MPIEXEC_EXECUTABLE}")
endforeach()
