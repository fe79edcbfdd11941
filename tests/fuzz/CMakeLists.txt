add_executable(fuzzer fuzzer.cpp targets.cpp)
target_link_libraries(fuzzer PRIVATE a2av_assembly a2av_planning a2av_suite a2av::xxhash)
target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
set_target_properties(fuzzer PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests")
