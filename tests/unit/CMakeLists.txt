find_package(Catch2 REQUIRED)
find_package(rapidcheck REQUIRED)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests")

add_executable(unit_tests
  analysis_test.cpp base_test.cpp cost_test.cpp coverage_test.cpp destinations_test.cpp draw_test.cpp exchange_test.cpp
  explanation_test.cpp generators_test.cpp import_test.cpp job_test.cpp join_test.cpp
  launcher_test.cpp model_test.cpp placement_test.cpp plan_test.cpp report_test.cpp rest_test.cpp sampling_test.cpp
  stand_ins_test.cpp state_test.cpp suite_test.cpp support.cpp trace_test.cpp tuning_test.cpp waits_test.cpp)
target_link_libraries(unit_tests PRIVATE a2av_assembly a2av_planning a2av_recording a2av_suite rapidcheck Threads::Threads)
# Each file says `using namespace`, and these two's have names that others have too.
set_source_files_properties(exchange_test.cpp tuning_test.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_compile_definitions(unit_tests PRIVATE SOURCE_DIR="${PROJECT_SOURCE_DIR}")
# The tests' own code builds much faster unoptimised, and the code under test keeps its flags.
target_compile_options(unit_tests PRIVATE -O0)
if(A2AV_SANITIZE)
  # The code under test is instrumented. Catch2 need not be.
  set_source_files_properties(catch_main.cpp PROPERTIES COMPILE_OPTIONS -fno-sanitize=all)
endif()
if(Catch2_VERSION VERSION_LESS 3)
  target_sources(unit_tests PRIVATE catch_main.cpp)
  set_source_files_properties(catch_main.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  target_link_libraries(unit_tests PRIVATE Catch2::Catch2)
else()
  target_link_libraries(unit_tests PRIVATE Catch2::Catch2WithMain)
endif()
# The long tests only repeat what others run once, and take a minute under the sanitizers.
add_test(NAME unit COMMAND unit_tests "$<IF:$<BOOL:${A2AV_SANITIZE}>,~[long],*>")
set_tests_properties(unit PROPERTIES LABELS unit TIMEOUT 600)
